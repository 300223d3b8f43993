#!/usr/bin/python
from ansible.module_utils.basic import AnsibleModule

from ..module_utils.box import boxed

module = AnsibleModule(argument_spec={"item": {"default": "nothing"}, "count": {"type": "int", "default": 1}})
module.exit_json(packed=boxed(module.params["item"]) * module.params["count"])
