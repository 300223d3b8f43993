{to_inventory_group_vars: inventory_group_vars, to_playbook_group_vars: inventory_group_vars,
 to_inventory_host: inventory_group_vars, to_inventory_host_vars: inventory_group_vars,
 to_playbook_host_vars: inventory_group_vars, to_play_vars: inventory_group_vars, to_vars_files: inventory_group_vars,
 to_later_vars_files: inventory_group_vars, to_role_vars: inventory_group_vars, to_block_vars: inventory_group_vars,
 to_task_vars: inventory_group_vars, to_include_vars: inventory_group_vars, to_set_fact: inventory_group_vars,
 to_role_params: inventory_group_vars, to_include_params: inventory_group_vars, to_extra_vars: inventory_group_vars}
