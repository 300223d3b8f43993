# What templates give up to ansible-core 2.18.
- hosts: localhost
  gather_facts: false
  vars:
    count: 3
    nothing: null
    names: [a, b]
    labels: {app: cart, tier: null}
    copied: "{{ count }}"
    as_json: "{{ labels | to_json }}"
    partly: {fine: 1, broken: "{{ nope }}"}
  tasks:
    - name: Scalars
      debug:
        msg:
          - "{{ 1 + 1 }}"
          - "{{ count }}"
          - "{{ copied }}"
          - "{{ count > 1 }}"
          - "{{ nothing }}"
          - "{{ labels.tier }}"
          - "a{{ nothing }}"
          - "{% if false %}a{% endif %}"
          - "{% for name in [] %}a{% endfor %}\n"
          - "{{ nothing | bool }}"
    - name: Text that looks like a literal
      debug:
        msg:
          - "[{% for name in names %}'{{ name }}',{% endfor %}]"
          - '{"n": {{ count }}, "on": true, "none": null}'
          - "[{{ names[0] }}]"
          - " [{{ count }}]"
          - "[0{{ count }}]"
          - "{{ 'True' }}"
          - "{{ 'true' }}"
          - "{{ (1, 2) }}"
          - "{{ range(2) }}"
          - "{% set block %}[1]{% endset %}{{ block + [2] }}"
    - name: Text that stays text
      set_fact:
        direct: "{{ labels | to_json }}"
        through: "{{ as_json | default('') }}"
        nested: {json: "{{ names | to_json }}"}
        trimmed: "{{ labels | to_json | trim }}"
    - name: It stays text as a fact
      debug: {msg: ["{{ direct }}", "{{ nested.json }}", "{{ trimmed }}"]}
    - name: Words for booleans
      set_fact: {said_yes: "yes", said_false: "{{ 'FALSE' }}", said_on: "on", listed: ["yes"]}
    - name: Undefined
      debug:
        msg:
          - "{{ partly is defined }}"
          - "{{ partly.fine | default('whole') }}"
          - "{{ nope is string }}"
          - "{{ names[nope] | default('none') }}"
    - name: An undefined expression
      debug: {var: nope}
    - name: A number in an expression
      debug: {var: names | length}
    - name: Omit passes through filters and loop items
      debug: {msg: "{{ item.text | lower }}"}
      loop: [{text: "{{ nope | default(omit) }}"}]
      loop_control: {label: item}
      register: looped
      no_log: true
    - debug: {var: "looped.results[0].msg"}
    - name: Template files
      debug:
        msg:
          - "{{ lookup('template', 'object.j2') }}"
          - "{{ lookup('template', 'object.j2', convert_data=false) }}"
          - "{{ lookup('template', 'optional.j2') }}"
          - "{{ lookup('template', 'quoted-flag.j2') }}"
    - name: Text is one item
      debug: {msg: "{{ item }}"}
      with_nested: [ab, [1]]
    - name: Sorted JSON
      debug: {msg: "{{ {443: 'b', 80: 'a'} | to_json(sort_keys=true) }}"}
    - debug: {msg: "{{ ansible_version.full }} {{ ansible_version.minor }}"}
