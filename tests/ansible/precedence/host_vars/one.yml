{to_playbook_host_vars: playbook_host_vars, to_play_vars: playbook_host_vars, to_vars_files: playbook_host_vars,
 to_later_vars_files: playbook_host_vars, to_role_vars: playbook_host_vars, to_block_vars: playbook_host_vars,
 to_task_vars: playbook_host_vars, to_include_vars: playbook_host_vars, to_set_fact: playbook_host_vars,
 to_role_params: playbook_host_vars, to_include_params: playbook_host_vars, to_extra_vars: playbook_host_vars}
