- name: a percentage rounds down
  hosts: fleet
  gather_facts: false
  serial: 50%
  tasks:
    - {name: once in each batch, debug: {var: ansible_play_batch}, run_once: true, register: once, changed_when: true}
    - {name: known to the batch, debug: {var: once.ansible_play_batch}, changed_when: true, notify: handle}
  handlers:
    - {name: handle, debug: {var: ansible_play_batch}, run_once: true}

- name: the last size repeats
  hosts: fleet
  gather_facts: false
  serial: [1%, 2]
  order: reverse_inventory
  tasks:
    - {name: batch, debug: {var: ansible_play_batch}, run_once: true}
    - {meta: end_batch, when: "'h5' in ansible_play_batch"}
    - {name: after the first batch, debug: {}, run_once: true}
    - meta: end_play

- name: delegation
  hosts: h1:h2
  gather_facts: false
  tasks:
    - {name: kept by the host, set_fact: {own: "{{ inventory_hostname }}"}, delegate_to: h3}
    - name: given to each delegate
      set_fact: {given: "{{ inventory_hostname }} to {{ item }}"}
      delegate_to: "{{ item }}"
      delegate_facts: true
      loop: [h4, h5]
      run_once: true
    - name: who has what
      debug: {msg: "{{ [own, hostvars.h3.own is defined, given is defined, hostvars.h4.given, hostvars.h5.given] }}"}
    - {name: decided by the first host, debug: {}, run_once: true, when: inventory_hostname == 'h2', register: first}
    - {name: skipped for all, debug: {msg: "{{ first is skipped }}"}}

- name: failures up to the limit
  hosts: fleet:!h5
  gather_facts: false
  max_fail_percentage: 25
  tasks:
    - {name: a quarter fails, fail: {}, when: inventory_hostname == 'h1'}
    - {name: at the limit, debug: {}}
    - {name: half have failed, fail: {}, when: inventory_hostname == 'h2'}
    - {name: past the limit, debug: {}}
