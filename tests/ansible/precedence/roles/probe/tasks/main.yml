- name: set
  set_fact:
    {to_set_fact: set_fact, to_role_params: set_fact, to_include_params: set_fact, to_extra_vars: set_fact}
- {name: include, include_vars: vars/included.yml}
- include_tasks: show.yml
  vars:
    {to_include_params: include_params, to_extra_vars: include_params}
