#!/usr/bin/env python3
import json

hosts = {"alpha": {"size": 1, "label": "{{ inventory_hostname }}-{{ size }}"}}
print(json.dumps({"small": {"hosts": ["alpha"], "vars": {"tier": "low"}}, "_meta": {"hostvars": hosts}}))
