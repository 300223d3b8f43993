- hosts: localhost
  gather_facts: false
  tasks:
    - {name: untagged, debug: {}}
    - {name: tagged, debug: {}, tags: one}
    - {name: always, debug: {}, tags: always}
    - {name: never, debug: {}, tags: never}
    - {block: [{name: inherits a tag, debug: {}}], tags: one}
    - {import_tasks: tasks/show.yml, vars: {shown: imported}, tags: one}
    - {include_tasks: {file: tasks/show.yml, apply: {tags: one}}, vars: {shown: applied}}
    - {include_tasks: tasks/show.yml, vars: {shown: included}}
