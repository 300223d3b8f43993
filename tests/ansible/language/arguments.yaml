- name: every way to write a task
  hosts: localhost
  gather_facts: false
  vars:
    module: debug
    qualified: ansible.builtin.set_fact
    options: {msg: from a variable}
    key: msg
    facts: {fig: 1, lime: "{{ key }}"}
  tasks:
    - {name: templated key, set_fact: "{{ item }}=ripe", loop: [plum, pear]}
    - {name: templated part of a key, set_fact: "kiwi_{{ key }}=green {{ key }}_too='a b'"}
    - {name: templated key of a mapping, set_fact: {"{{ key }}_key": 1}}
    - {name: args in action, action: {module: set_fact, args: {colour: teal}}}
    - {name: args and options in action, action: {module: set_fact first=1, second: 2, args: {third: 3, second: 4}}}
    - {name: args beside action, action: set_fact first=5, args: {first: 6, fourth: 7}}
    - {name: args from a variable, debug: null, args: "{{ options }}"}
    - {name: args from a variable in action, action: {module: debug, args: "{{ options }}"}}
    - {name: facts from a variable, set_fact: null, args: "{{ facts }}"}
    - {name: local action, local_action: {module: debug, msg: here}}
    - {name: templated module, action: "{{ module }} msg=named"}
    - {name: templated module with spaces, action: "{{ module | lower }}", args: {msg: spaced}}
    - {name: templated module in a mapping, action: {module: "{{ qualified }}", fifth: "{{ key }}"}}
    - {name: templated module that is not there, action: "{{ 'no_such_module' }}", ignore_errors: true, no_log: true}

- name: keywords with no value
  hosts: localhost
  gather_facts: false
  vars:
  vars_files:
  roles:
  environment:
  handlers:
  pre_tasks:
  tasks:
    - name: null keywords
      debug:
      args:
      when:
      vars:
      notify:
      register:
      environment:
      ignore_errors:
      delegate_to:
      until:
      no_log:
      become:
      loop:
      retries:
      collections:
      module_defaults:

- name: a bad value fails only its task
  hosts: localhost
  gather_facts: false
  tasks:
    - {name: bad boolean, debug: {}, diff: maybe, ignore_errors: true, no_log: true}
    - {name: bad number, debug: {}, retries: many, ignore_errors: true, no_log: true}
    - {name: bad boolean unreached, debug: {}, check_mode: maybe, when: false}
    - block:
        - {name: bad boolean rescued, debug: {}, check_mode: maybe, no_log: true}
      rescue:
        - {name: rescued, debug: {}}
