module: set_stats
short_description: Collect figures about the run
description:
  - Keeps values for the end of the run, where they are printed if C(show_custom_stats) is set in ansible.cfg. They are also in the task's result.
author: The runbook authors
attributes: {check_mode: {support: full}, diff_mode: {support: none}}
options:
  data:
    description: The values, by name. A name may be a template.
    type: dict
    default: {}
  per_host:
    description: Keeps the values for the task's host, and not for the whole run.
    type: bool
    default: false
  aggregate:
    description: Adds numbers, joins lists and text, and merges dicts into what is there. Otherwise a value replaces it.
    type: bool
    default: true
examples: |
  - name: Count the releases
    set_stats:
      data:
        releases: 1
returns:
  ansible_stats: {description: The task's three options., returned: success, type: dict}
