#!/usr/bin/python
import os

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.words import greeting

DOCUMENTATION = """
module: greet
short_description: Keep a greeting in a file
description: Writes the file if it differs.
options:
  name: {description: Whom to greet., type: str, required: true, aliases: [who]}
  path: {description: The file., type: path}
  token: {description: A secret., type: str}
  mood: {description: How., type: str, choices: [calm, glad], default: calm}
  extra: {description: Is given back., type: raw}
"""

module = AnsibleModule(
    argument_spec={
        "name": {"required": True, "aliases": ["who"]},
        "path": {"type": "path"},
        "token": {"no_log": True},
        "mood": {"choices": ["calm", "glad"], "default": "calm"},
        "extra": {"type": "raw"},
    },
    supports_check_mode=True,
)
path, text = module.params["path"], greeting(module.params["name"])
result = {"text": text, "mood": module.params["mood"], "extra": module.params["extra"], "mode": os.getenv("MODE")}
if path:
    before = open(path).read() if os.path.exists(path) else ""
    result["changed"] = before != text
    if module._diff:
        result["diff"] = {"before": before, "after": text}
    if result["changed"] and not module.check_mode:
        with open(path, "w") as file:
            file.write(text)
module.exit_json(**result)
