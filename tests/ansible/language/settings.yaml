# What ansible.cfg changes in the language, and tags that are known only when an include runs.
- hosts: localhost
  vars: {text: "false", nothing: null, none_at_all: []}
  tasks:
    - {name: text, debug: {}, when: text, tags: always}
    - {name: empty list, debug: {}, when: none_at_all, tags: always}
    - {name: empty template, debug: {}, when: "{{ nothing }}", tags: always}
    - {name: no such handler, debug: {}, changed_when: true, notify: absent, tags: always}
    - {name: header, debug: {msg: "{{ lookup('template', 'settings/header.j2') }}"}, tags: always}
    - include_role: {name: habit_base, apply: {tags: "{{ item }}"}}
      loop: [wanted, other]
      tags: always
    - include_tasks: settings/by-item.yml
      loop: [{tag: wanted, role: habit_base}, {tag: other, role: habit_base}]
      tags: always
