module: group_by
short_description: Put the host in a group
description:
  - Puts the task's host in a group that later plays can target, making the group if need be.
author: The runbook authors
attributes: {check_mode: {support: full}, diff_mode: {support: none}}
options:
  key:
    description: The name of the group. Spaces become hyphens.
    type: str
    required: true
  parents:
    description: The groups that it is a child of.
    type: list
    elements: str
    default: [all]
examples: |
  - name: Group the clusters by region
    group_by:
      key: "region_{{ region }}"
returns:
  add_group: {description: The name of the group., returned: success, type: str}
  parent_groups: {description: The names of its parents., returned: success, type: list}
