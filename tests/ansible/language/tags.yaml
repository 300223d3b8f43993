- hosts: localhost
  gather_facts: false
  tasks:
    - {name: untagged, debug: {}}
    - {name: chosen, debug: {msg: "{{ [ansible_run_tags, ansible_skip_tags, given] }}"}, tags: [deploy]}
    - {name: always, debug: {}, tags: always}
    - {name: never but named, debug: {}, tags: "never,deploy"}
    - {name: skipped, debug: {}, tags: [deploy, slow]}
    - {name: include alone, include_tasks: tasks/show.yml, tags: deploy, vars: {shown: not}}
    - {name: include applied, include_tasks: {file: tasks/show.yml, apply: {tags: deploy}}, tags: deploy, vars: {shown: applied}}
    - tags: deploy
      block:
        - {name: include in a block, include_tasks: tasks/show.yml, vars: {shown: inherited}}
    - {import_tasks: tasks/show.yml, tags: deploy, vars: {shown: imported}}
