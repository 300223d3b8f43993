# The same releases with jinja2_native.
- hosts: localhost
  gather_facts: false
  vars: {count: 3, nothing: null, labels: {app: cart}}
  tasks:
    - debug:
        msg:
          - "{{ 1 + 1 }}"
          - "{{ '1.5' }}"
          - "{{ count }}0"
          - "{{ count | string }}"
          - "{{ labels | to_json }}"
          - "a{{ nothing }}"
          - "{{ 'None' }}"
          - "[{{ 'true' }}]"
          - "'{{ count }}'"
          - "{% if false %}a{% endif %}"
          - "{{ lookup('template', 'object.j2') }}"
          - "{{ lookup('template', 'object.j2', jinja2_native=true) }}"
    - set_fact: {said_yes: "yes"}
    - {debug: {msg: ran}, when: count}
