- name: in step
  hosts: clusters
  gather_facts: false
  tasks:
    - {name: own variables, debug: {msg: "{{ [region, tier, group_names, inventory_hostname_short] }}"}}
    - {name: once, set_fact: {leader: "{{ inventory_hostname }}"}, run_once: true, register: elected}
    - {name: shared, debug: {msg: "{{ [leader, elected is changed, hostvars.west.region, hostvars | list] }}"}}
    - {name: delegated fact, set_fact: {gift: 1}, delegate_to: localhost, delegate_facts: true, run_once: true}
    - {name: by host, include_tasks: tasks/show.yml, vars: {shown: "{{ region }}"}, when: region != 'us'}
    - {name: grouped, group_by: {key: "in_{{ region }}"}}
    - {name: one fails, fail: {}, when: inventory_hostname == 'west'}
    - {name: the rest, debug: {msg: "{{ [ansible_play_hosts, ansible_play_hosts_all, hostvars.localhost.gift] }}"}}
    - {name: one leaves, meta: end_host, when: inventory_hostname == 'east'}
    - {name: the last, debug: {}}
    - {name: added, add_host: {name: late, groups: in_eu, ansible_connection: local, region: none}}

- name: in batches
  hosts: in_eu:west
  gather_facts: false
  serial: [1, 50%]
  order: reverse_sorted
  tasks:
    - {name: batch, debug: {msg: "{{ ansible_play_batch }}"}}

- name: all or nothing
  hosts: in_eu
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - block:
        - {name: fails on one, fail: {}, when: inventory_hostname == 'east'}
      rescue:
        - {name: rescued on all, debug: {}}
    - {name: fatal, fail: {}, when: inventory_hostname == 'east'}
    - {name: not reached, debug: {}}

- hosts: localhost
  gather_facts: false
  tasks:
    - {name: no later play, debug: {}}
