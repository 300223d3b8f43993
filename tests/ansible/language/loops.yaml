- hosts: localhost
  gather_facts: false
  ignore_errors: true
  tasks:
    - {name: extended, debug: {var: ansible_loop}, loop: [a, b, c], loop_control: {extended: true}}
    - name: named
      debug: {msg: "{{ [at, each, ansible_loop.allitems is defined] }}"}
      loop: [[1, 2], null]
      loop_control: {loop_var: each, index_var: at, extended: true, extended_allitems: false}
    - {name: flattened once, debug: {var: item}, with_items: [[1, [2]], 3]}
    - {name: a mapping, debug: {msg: "{{ item.key }}={{ item.value }}"}, with_dict: {b: 1, a: 2}}
    - {name: nested, debug: {var: item}, with_nested: [[a, b], [1]]}
    - {name: empty, debug: {}, loop: [], register: empty}
    - {name: all skipped, debug: {}, loop: [1], when: false, register: skipped}
    - {name: goes on after a failure, debug: {}, loop: [1, 2, 3], when: item != 3, failed_when: item == 1, register: mixed}
    - name: summaries
      debug:
        msg: "{{ [empty is skipped, skipped is skipped, mixed is failed, mixed.results | map(attribute='item')] }}"
    - {name: accumulates, set_fact: {total: "{{ total | default(0) | int + item }}"}, loop: [1, 2, 3]}
    - {name: sees the last item, debug: {var: last.item}, loop: [1, 2], register: last}
    - {name: includes, include_tasks: tasks/show.yml, loop: [x, y], loop_control: {loop_var: shown}}
    - {name: no item is left behind, debug: {msg: "{{ [total, item is defined, shown is defined] }}"}}

    - name: until it holds
      shell: echo x >> {{ scratch }}/third; grep -c x {{ scratch }}/third
      register: counted
      until: counted.stdout == '3'
      retries: 2
      delay: 0
    - name: until the retries run out
      shell: echo x >> {{ scratch }}/never; grep -c x {{ scratch }}/never
      register: counted
      until: [counted.rc == 0, counted.stdout == '0']
      delay: 0
    - name: retries alone stop at a success
      shell: echo x >> {{ scratch }}/second; test $(grep -c x {{ scratch }}/second) = 2
      retries: 5
      delay: 0
    - {name: until for each item, debug: {}, loop: [1, 2], register: tried, until: tried.attempts >= item, delay: 0}
