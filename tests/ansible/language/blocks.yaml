- name: nesting
  hosts: h1
  gather_facts: false
  tasks:
    - vars: {outer: block, inner: outer}
      block:
        - vars: {inner: inner}
          block:
            - {name: innermost variable, debug: {msg: "{{ [outer, inner] }}"}}
            - {name: fails inside, fail: {msg: first}}
            - {name: not reached, debug: {}}
          rescue:
            - {name: what failed, debug: {msg: "{{ [ansible_failed_task.name, ansible_failed_result.msg] }}"}}
            - {name: fails in the rescue, fail: {msg: second}}
          always:
            - {name: inner always, debug: {}}
        - {name: not reached either, debug: {}}
      rescue:
        - {name: outer rescue, debug: {msg: "{{ [ansible_failed_result.msg, inner] }}"}}
      always:
        - {name: outer always, debug: {}}
    - ignore_errors: true
      block:
        - {name: ignored, fail: {}}
        - {name: not ignored, fail: {}, ignore_errors: false}
      rescue:
        - {name: rescues the second, debug: {var: ansible_failed_task.name}}
    - when: stop is undefined
      block:
        - {name: changes the condition, set_fact: {stop: true}}
        - {name: judged again, debug: {}, when: true}
      always:
        - {name: also in always, debug: {}}
    - block:
        - {name: passes, debug: {}}
      rescue:
        - {name: no rescue, debug: {}}

- name: each host on its own
  hosts: h1:h2:h3
  gather_facts: false
  tasks:
    - block:
        - {name: two fail, fail: {}, when: inventory_hostname != 'h1'}
        - {name: one goes on, debug: {var: ansible_play_hosts}}
      rescue:
        - {name: one fails again, fail: {}, when: inventory_hostname == 'h3'}
      always:
        - {name: always on all, debug: {}}
    - {name: two remain, debug: {var: ansible_play_hosts}}
    - block:
        - {name: passes again, debug: {}}
      always:
        - {name: fails in always, fail: {}, when: inventory_hostname == 'h2'}
        - {name: rest of always, debug: {}}
