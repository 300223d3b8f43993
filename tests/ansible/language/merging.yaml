- name: hash_behaviour, private_role_vars and inject_facts_as_vars
  hosts: localhost
  gather_subset: [min]
  vars:
    settings: {play: 1, deep: {play: "{{ 'one' }}"}, list: [1]}
    replaced: {play: 1}
    templated: "{{ {'play': 1} }}"
  roles: [scoped]
  tasks:
    - name: layers merge
      debug: {msg: "{{ [settings, replaced, templated] }}"}
      vars: {settings: {task: 2, deep: {task: 2}, list: [2]}, replaced: text, templated: {task: 2}}
    - set_fact: {settings: {first: 1}}
    - set_fact: {settings: {second: 2}}
    - {name: facts merge, debug: {var: settings}}
    - {include_vars: {dir: "{{ playbook_dir }}/layers"}}
    - {name: files merge, debug: {var: limits}}
    - {name: the role is private, debug: {msg: "{{ [scoped_default is defined, scoped_var is defined] }}"}}
    - {import_role: {name: private}}
    - {name: so is an import, debug: {msg: "{{ private_default is defined }}"}}
    - {name: facts are not variables, debug: {msg: "{{ [ansible_system is defined, ansible_facts.system is defined] }}"}}
    - {set_fact: {cached: 1, cacheable: true}}
    - {name: a cacheable fact is both, debug: {msg: "{{ [cached, ansible_facts.cached] }}"}}
