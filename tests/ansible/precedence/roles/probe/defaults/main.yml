{to_role_defaults: role_defaults, to_inventory_all: role_defaults, to_inventory_group: role_defaults,
 to_inventory_group_vars_all: role_defaults, to_playbook_group_vars_all: role_defaults,
 to_inventory_group_vars: role_defaults, to_playbook_group_vars: role_defaults, to_inventory_host: role_defaults,
 to_inventory_host_vars: role_defaults, to_playbook_host_vars: role_defaults, to_play_vars: role_defaults,
 to_vars_files: role_defaults, to_later_vars_files: role_defaults, to_role_vars: role_defaults,
 to_block_vars: role_defaults, to_task_vars: role_defaults, to_include_vars: role_defaults,
 to_set_fact: role_defaults, to_role_params: role_defaults, to_include_params: role_defaults,
 to_extra_vars: role_defaults}
