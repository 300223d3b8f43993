# What ansible-core 2.17 does not have, or does otherwise.
- name: rollout
  hosts: localhost
  gather_facts: false
  validate_argspec: true
  vars: {copies: 2, level: 3, payload: null, text: null, depth: 4, check: {that: "{{ depth > 3 }}"}}
  roles: [sink]
  tasks:
    - {name: breaks, debug: {}, loop: [1, 2, 3], loop_control: {break_when: item == 2}, register: broken}
    - {debug: {var: broken.results | length}}
    - {include_role: {name: leaves}, vars: {early: true}}
    - import_role: {name: leaves}
    - {name: arguments with a condition, assert: "{{ check }}"}
    - {name: unsafe condition, debug: {}, when: !unsafe level == 3, ignore_errors: true, no_log: true}
    - {name: unsafe expression, debug: {var: !unsafe level}, ignore_errors: true, no_log: true}
    - {name: unsafe assertion, assert: {that: [!unsafe level == 3]}, ignore_errors: true, no_log: true}
    - {name: unsafe changed_when, debug: {}, changed_when: !unsafe level == 3, ignore_errors: true, no_log: true}
    - {name: unsafe through a variable, debug: {}, when: "{{ rule }}", vars: {rule: !unsafe level == 3}, ignore_errors: true, no_log: true}
    - {name: negative timeout, debug: {}, timeout: -4, ignore_errors: true, no_log: true}
    - {name: data stays data, set_fact: {data: "{{ '{' ~ '{ missing }' ~ '}' }}"}}
    - {name: data shown, debug: {msg: "{{ data }}"}}
    - {name: no expression, debug: {var: ''}}
    - {name: null takes the default, debug: {msg: null}}

- name: a variable that is missing
  hosts: localhost
  gather_facts: false
  validate_argspec: rollout
  ignore_errors: true
