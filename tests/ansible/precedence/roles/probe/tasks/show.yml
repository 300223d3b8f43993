- vars:
    to_block_vars: block_vars
    to_task_vars: block_vars
    to_include_vars: block_vars
    to_set_fact: block_vars
    to_role_params: block_vars
    to_include_params: block_vars
    to_extra_vars: block_vars
    names: "{{ query('varnames', '^to_') | sort }}"
  block:
    - name: every level
      debug: {msg: "{{ dict(names | zip(query('vars', *names))) }}"}
      vars:
        {to_task_vars: task_vars, to_include_vars: task_vars, to_set_fact: task_vars, to_role_params: task_vars,
         to_include_params: task_vars, to_extra_vars: task_vars}
