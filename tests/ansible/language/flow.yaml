- name: blocks and handlers
  hosts: localhost
  gather_facts: false
  pre_tasks:
    - {name: before, debug: {}, changed_when: true, notify: second}
  tasks:
    - block:
        - block:
            - {name: breaks, fail: {msg: inner}}
            - {name: never reached, debug: {}}
          always:
            - {name: inner always, debug: {}}
        - {name: not reached either, debug: {}}
      rescue:
        - name: rescued
          debug: {msg: "{{ [ansible_failed_task.name, ansible_failed_task.action, ansible_failed_result.msg, ansible_play_hosts] }}"}
        - block:
            - {name: breaks again, fail: {}}
          rescue:
            - {name: rescued again, debug: {}}
      always:
        - {name: outer always, debug: {}}
    - when: switch is not defined
      block:
        - {name: turns the condition, set_fact: {switch: true}}
        - {name: sees it turned, debug: {}}
    - {name: notifies, debug: {}, changed_when: true, notify: [topic, "{{ 'first' }}"]}
    - {name: unchanged, debug: {}, notify: idle}
    - {name: ignored failure, fail: {}, changed_when: true, ignore_errors: true, notify: idle}
    - {name: no flush, meta: flush_handlers, when: false}
    - {name: flush, meta: flush_handlers}
    - name: looped include
      include_tasks: tasks/show.yml
      loop: [a, b]
      vars: {shown: "{{ item }}!"}
    - name: applied include
      include_tasks:
        file: tasks/breaks.yml
        apply: {ignore_errors: true}
    - {name: recursion, include_tasks: tasks/count.yml}
    - {import_tasks: tasks/show.yml, vars: {shown: imported}}
    - {import_tasks: tasks/breaks.yml, when: false}
    - {name: notifies an include, debug: {}, changed_when: true, notify: including}
  post_tasks:
    - {name: after, debug: {}, changed_when: true, notify: idle}
    - {name: end, meta: end_play}
    - {name: after the end, debug: {}}
  handlers:
    - {name: first, debug: {msg: first}, changed_when: true, notify: chained}
    - {name: second, debug: {msg: second}, listen: topic}
    - {name: chained, debug: {msg: chained}}
    - {name: listener, debug: {msg: listener}, listen: [topic]}
    - {name: idle, debug: {}}
    - {name: including, include_tasks: tasks/show.yml, vars: {shown: handler}}

- import_playbook: plays/imported.yml
  vars: {given: by the import}
