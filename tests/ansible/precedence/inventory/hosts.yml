all:
  vars:
    {to_inventory_all: inventory_all, to_inventory_group: inventory_all, to_inventory_group_vars_all: inventory_all,
     to_playbook_group_vars_all: inventory_all, to_inventory_group_vars: inventory_all,
     to_playbook_group_vars: inventory_all, to_inventory_host: inventory_all, to_inventory_host_vars: inventory_all,
     to_playbook_host_vars: inventory_all, to_play_vars: inventory_all, to_vars_files: inventory_all,
     to_later_vars_files: inventory_all, to_role_vars: inventory_all, to_block_vars: inventory_all,
     to_task_vars: inventory_all, to_include_vars: inventory_all, to_set_fact: inventory_all,
     to_role_params: inventory_all, to_include_params: inventory_all, to_extra_vars: inventory_all}
probed:
  vars:
    {to_inventory_group: inventory_group, to_inventory_group_vars_all: inventory_group,
     to_playbook_group_vars_all: inventory_group, to_inventory_group_vars: inventory_group,
     to_playbook_group_vars: inventory_group, to_inventory_host: inventory_group,
     to_inventory_host_vars: inventory_group, to_playbook_host_vars: inventory_group, to_play_vars: inventory_group,
     to_vars_files: inventory_group, to_later_vars_files: inventory_group, to_role_vars: inventory_group,
     to_block_vars: inventory_group, to_task_vars: inventory_group, to_include_vars: inventory_group,
     to_set_fact: inventory_group, to_role_params: inventory_group, to_include_params: inventory_group,
     to_extra_vars: inventory_group}
  hosts:
    one:
      {to_inventory_host: inventory_host, to_inventory_host_vars: inventory_host,
       to_playbook_host_vars: inventory_host, to_play_vars: inventory_host, to_vars_files: inventory_host,
       to_later_vars_files: inventory_host, to_role_vars: inventory_host, to_block_vars: inventory_host,
       to_task_vars: inventory_host, to_include_vars: inventory_host, to_set_fact: inventory_host,
       to_role_params: inventory_host, to_include_params: inventory_host, to_extra_vars: inventory_host}
