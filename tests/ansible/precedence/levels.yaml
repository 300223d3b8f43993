# Each level sets to_LEVEL for itself and for every stronger level, so each variable must hold its own level's name.
- hosts: probed
  gather_facts: false
  vars:
    {to_play_vars: play_vars, to_vars_files: play_vars, to_later_vars_files: play_vars, to_role_vars: play_vars,
     to_block_vars: play_vars, to_task_vars: play_vars, to_include_vars: play_vars, to_set_fact: play_vars,
     to_role_params: play_vars, to_include_params: play_vars, to_extra_vars: play_vars}
  vars_files: [vars/first.yml, vars/later.yml]
  roles:
    - role: probe
      to_role_params: role_params
      to_include_params: role_params
      to_extra_vars: role_params
  post_tasks:
    - name: after the role
      debug: {msg: "{{ dict(names | zip(query('vars', *names))) }}"}
      vars: {names: "{{ query('varnames', '^to_') | sort }}"}

- hosts: probed
  gather_facts: false
  tasks:
    - name: in a later play
      debug: {msg: "{{ dict(names | zip(query('vars', *names))) }}"}
      vars: {names: "{{ query('varnames', '^to_') | sort }}"}
    - name: through hostvars
      debug: {msg: "{{ hostvars.one | dict2items | selectattr('key', 'match', 'to_') | items2dict }}"}
