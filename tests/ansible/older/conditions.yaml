# What conditions may be up to ansible-core 2.18.
- hosts: localhost
  gather_facts: false
  vars:
    names: [a]
    count: 3
    web_enabled: true
    part: web
    check: "{{ part }}_enabled and count > 2"
    word: "false"
  tasks:
    - set_fact: {sum: "{{ count + 1 }}", derived: "{{ part | lower }}_enabled"}
    - {debug: {msg: a number}, when: names | length}
    - {debug: {msg: an empty list}, when: "names[1:]"}
    - {debug: {msg: any text}, when: word}
    - {debug: {msg: text as an expression}, when: "{{ word }}"}
    - {debug: {msg: empty}, when: ""}
    - {debug: {msg: renders empty}, when: "{{ '' }}"}
    - {debug: {msg: in quotes}, when: "'{{ count }}' == '3'"}
    - {debug: {msg: quotes in quotes}, when: "'{{ {'k': 'v'}['k'] }}' == 'v'"}
    - {debug: {msg: pasted}, when: "{{ sum }} > {{ count }}"}
    - {debug: {msg: a pasted list}, when: "'a' in {{ names }}"}
    - {debug: {msg: part of a name}, when: "{{ part }}_enabled"}
    - {debug: {msg: built in a variable}, when: "{{ check }}"}
    - {debug: {msg: built in a fact}, when: "{{ derived }}"}
    - {debug: {msg: "{{ item }}"}, when: "{{ item }} is defined", loop: "{{ ['COUNT', 'NOPE'] | map('lower') }}"}
    - {debug: {var: "{{ part }}_enabled"}}
    - assert: {that: [names, "{{ count }} == 3", "count"]}
    - {debug: {msg: changed}, changed_when: count, failed_when: "names[1:]"}
    - name: Data is never pasted into a condition
      block:
        - {debug: {msg: ran}, when: "{{ lookup('pipe', 'echo 1 + 1') }} == 2", no_log: true}
      rescue:
        - debug: {msg: refused}
