- name: what a condition and a variable reach
  hosts: localhost
  gather_facts: false
  tasks:
    - {include_tasks: tasks/stops.yml, vars: {flag: included}, when: included is undefined}
    - {import_tasks: tasks/stops.yml, vars: {flag: imported}, when: imported is undefined}
    - {include_tasks: {file: tasks/breaks.yml, apply: {ignore_errors: true}}}
    - block:
        - {include_tasks: tasks/breaks.yml, ignore_errors: true}
      rescue:
        - {name: the keyword was for the include alone, debug: {}}
    - {include_role: {name: scoped}}
    - {name: private, debug: {msg: "{{ [scoped_default is defined, scoped_var is defined, flag is defined] }}"}}
    - {include_role: {name: scoped, public: true}, vars: {scoped_var: given}}
    - {name: public, debug: {msg: "{{ [scoped_default, scoped_var is defined] }}"}}

- name: an import is known to the whole play
  hosts: localhost
  gather_facts: false
  tasks:
    - {name: before it, debug: {msg: "{{ [scoped_default, scoped_var] }}"}}
    - import_role: {name: scoped}

- name: a role runs once for each set of parameters
  hosts: localhost
  gather_facts: false
  roles: [scoped, scoped, {role: scoped, scoped_default: other}]
  tasks:
    - {name: each use is named, debug: {var: ansible_play_role_names}}
