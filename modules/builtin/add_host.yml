module: add_host
short_description: Add a host to the inventory of this run
description:
  - Adds a host that later plays can target, or adds groups and variables to one. The task runs once, however many hosts the play has.
  - Each option other than O(name) and O(groups) becomes a variable of the host.
author: The runbook authors
attributes: {check_mode: {support: full}, diff_mode: {support: none}}
options:
  name:
    description: The name of the host.
    type: str
    required: true
    aliases: [host, hostname]
  groups:
    description: The groups to put it in.
    type: list
    elements: str
    aliases: [group, groupname]
examples: |
  - name: Make a host of each kube context
    add_host:
      name: "{{ item }}"
      groups: clusters
      ansible_connection: local
      kube_context: "{{ item }}"
    loop: [staging, production]
returns:
  add_host:
    description: What was added.
    returned: success
    type: complex
    contains:
      host_name: {description: The name of the host., returned: success, type: str}
      groups: {description: Its groups., returned: success, type: list}
      host_vars: {description: Its variables., returned: success, type: dict}
