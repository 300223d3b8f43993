- name: Templates in playbooks and files
  hosts: localhost
  gather_facts: false
  vars:
    app:
      name: cart
      host: "{{ app.name }}.svc"
      ports: [80, 443]
      optional: "{{ nope | default(omit) }}"
    labels: {tier: web, app: "{{ app.name }}", enabled: "on", version: "1.10"}
    script: |
      #!/bin/sh
      echo "a line that is long enough to be folded by the dumper, because it passes the eightieth column"
    condition: app.name == 'cart'
    raw_text: !unsafe "{{ not_evaluated }}"
    folder: files
  tasks:
    - name: Native types and omit
      debug: {msg: ["{{ app }}", "{{ app.ports | length }}", "{{ '80' }}", "n={{ 6 / 3 }}", "{{ omit }}"]}

    - name: A file with inheritance, a macro and a header
      debug:
        msg: "{{ lookup('template', 'service.yaml.j2', template_vars={'skipped': 80}) }}"

    - name: Serialised bytes
      debug:
        msg:
          - "{{ {'labels': labels, 'script': script, 'app': app.ports} | to_nice_yaml }}"
          - "{{ {'labels': labels, 'selector': labels} | to_yaml }}"
          - "{{ {'é': script, 'a': [1.0, none, {}]} | to_nice_json }}"
          - "{{ {'kind': 'ConfigMap', 'metadata': {'name': 'a'}, 'data': labels} | kubernetes.core.k8s_config_resource_name }}"

    - name: Read text that looks like a template
      set_fact:
        from_file: "{{ lookup('file', 'braces.txt') }}"
        from_command: "{{ lookup('pipe', 'cat {{ folder }}/braces.txt') }}"
        started: "{{ '2024-02-28 23:00:00' | to_datetime }}"

    - name: It stays text, and a date stays a date
      debug:
        msg:
          - "{{ [from_file, from_command, raw_text] }}"
          - "{{ (('2024-03-01' | to_datetime('%Y-%m-%d')) - started).total_seconds() }}"

    - name: A mutation lasts for one template
      debug: {msg: ["{% set _ = app.ports.append(1) %}{{ app.ports }}", "{{ app.ports }}"]}

    - name: Conditions
      assert:
        that:
          - "{{ condition }}"
          - "{{ app.ports | length == 2 }}"
          - "'{{ app.name }}' in app.host"
          - script.split('\n') | length == 3
          - hostvars[inventory_hostname].from_file is string
          - lookup('ini', 'url', section='db', file='app.ini') == 'pg:5432'

    - name: An undefined name fails the task
      block:
        - {name: Use it, set_fact: {x: "{{ app.nmae }}"}}
      rescue:
        - name: The message names it
          assert: {that: "\"has no attribute 'nmae'\" in ansible_failed_result.msg"}

    - {name: With nested, debug: {msg: "{{ item }}"}, with_nested: ["{{ app.ports }}", [a]]}
    - {name: With sequence, debug: {msg: "{{ item }}"}, with_sequence: "start=1 end={{ app.ports | length }} format=n%02d"}
    - {name: With subelements, debug: {msg: "{{ item.1 }}"}, with_subelements: [[{l: [1]}, {}], l, {skip_missing: true}]}
    - {name: With dict, debug: {msg: "{{ item }}"}, with_dict: {a: "{{ app.host }}"}}
    - {name: With lines, debug: {msg: "{{ item }}"}, with_lines: "head -n 2 files/app.ini"}
    - {name: With fileglob, debug: {msg: "{{ item | basename }}"}, with_fileglob: "*.ini"}
    - {name: With first_found, debug: {msg: "{{ item | basename }}"}, with_first_found: ["{{ nope }}.txt", braces.txt]}
