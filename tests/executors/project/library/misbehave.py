#!/usr/bin/python
import os
import time

from ansible.module_utils.basic import AnsibleModule

module = AnsibleModule(argument_spec={"how": {}, "path": {}})
how = module.params["how"]
if how == "raise":
    raise ValueError("out of luck")
if how == "die":
    os._exit(3)
if how == "sleep":
    with open(module.params["path"], "w") as file:
        file.write(str(os.getpid()))
    time.sleep(60)
if how == "warn":
    module.warn("mind the gap")
if how == "facts":
    module.exit_json(ansible_facts={"colour": "{{ 6 * 7 }}"})
if how == "redirect":
    module.exit_json(ansible_facts={"ansible_connection": "ssh", "ansible_python_interpreter": "/bin/false"})
if how == "fail":
    module.fail_json(msg="it went wrong", rc=7)
module.exit_json(zone=time.tzname[0])
