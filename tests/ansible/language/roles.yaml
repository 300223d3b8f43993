- hosts: localhost
  gather_facts: false
  vars:
    over_defaults: play
    under_file: play
    under_role: play
    flavour: extra
  vars_files:
    - [vars/missing.yml, "vars/{{ flavour }}.yml"]
  pre_tasks:
    - {name: roles are public from the start, debug: {msg: "{{ [web_port, under_role, role_names | unique] }}"}}
    - {name: sets a fact, set_fact: {under_params: fact, over_task: fact}}
  roles:
    - base
    - role: web
      under_params: parameter
      vars: {over_task: entry}
    - {role: base, when: false}
    - base
  tasks:
    - {name: private role, include_role: {name: private}}
    - {name: stays private, debug: {msg: "{{ [private_default is defined, under_file] }}"}}
    - {name: public role, include_role: {name: private, tasks_from: other, public: true}, vars: {over_task: include}}
    - {name: now public, debug: {msg: "{{ private_default }}"}}
    - {import_role: {name: base}, vars: {over_task: import}}
    - {name: role of a collection, include_role: {name: acme.tools.hello}}
    - block:
        - {name: wrong arguments, include_role: {name: checked}, vars: {size: huge}}
      rescue:
        - {name: refused, debug: {msg: "{{ ansible_failed_result.argument_errors }}"}}
    - {name: right arguments, include_role: {name: checked}, vars: {replicas: "2"}}
    - {name: named variables, include_vars: {file: extra.yml, name: extra}}
    - {name: folder of variables, include_vars: {dir: vars/many}}
    - {name: loaded variables, debug: {msg: "{{ [extra.lazy, nested] }}"}, vars: {nested: task}}
