{to_role_vars: role_vars, to_block_vars: role_vars, to_task_vars: role_vars, to_include_vars: role_vars,
 to_set_fact: role_vars, to_role_params: role_vars, to_include_params: role_vars, to_extra_vars: role_vars}
