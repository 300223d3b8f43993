{to_playbook_group_vars_all: playbook_group_vars_all, to_inventory_group_vars: playbook_group_vars_all,
 to_playbook_group_vars: playbook_group_vars_all, to_inventory_host: playbook_group_vars_all,
 to_inventory_host_vars: playbook_group_vars_all, to_playbook_host_vars: playbook_group_vars_all,
 to_play_vars: playbook_group_vars_all, to_vars_files: playbook_group_vars_all,
 to_later_vars_files: playbook_group_vars_all, to_role_vars: playbook_group_vars_all,
 to_block_vars: playbook_group_vars_all, to_task_vars: playbook_group_vars_all,
 to_include_vars: playbook_group_vars_all, to_set_fact: playbook_group_vars_all,
 to_role_params: playbook_group_vars_all, to_include_params: playbook_group_vars_all,
 to_extra_vars: playbook_group_vars_all}
