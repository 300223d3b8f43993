{to_include_vars: include_vars, to_set_fact: include_vars, to_role_params: include_vars,
 to_include_params: include_vars, to_extra_vars: include_vars}
