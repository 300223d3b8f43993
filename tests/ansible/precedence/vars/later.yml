{to_later_vars_files: later_vars_files, to_role_vars: later_vars_files, to_block_vars: later_vars_files,
 to_task_vars: later_vars_files, to_include_vars: later_vars_files, to_set_fact: later_vars_files,
 to_role_params: later_vars_files, to_include_params: later_vars_files, to_extra_vars: later_vars_files}
