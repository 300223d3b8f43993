module: set_fact
short_description: Set variables for the rest of the run
description:
  - Each option other than O(cacheable) becomes a variable of the host, in this play and the later ones.
  - The value is rendered once, when the task runs. It outranks all variables but role and include parameters and C(-e).
author: The runbook authors
attributes: {check_mode: {support: full}, diff_mode: {support: none}}
options:
  cacheable:
    description: Also puts the variables in C(ansible_facts). Nothing is kept from one run to the next.
    type: bool
    default: false
examples: |
  - name: Name the release
    set_fact:
      release_name: "shop-{{ inventory_hostname }}"
      ports: [80, 443]
returns:
  ansible_facts: {description: The variables that were set., returned: success, type: dict}
