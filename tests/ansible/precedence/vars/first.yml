{to_vars_files: vars_files, to_later_vars_files: vars_files, to_role_vars: vars_files, to_block_vars: vars_files,
 to_task_vars: vars_files, to_include_vars: vars_files, to_set_fact: vars_files, to_role_params: vars_files,
 to_include_params: vars_files, to_extra_vars: vars_files}
