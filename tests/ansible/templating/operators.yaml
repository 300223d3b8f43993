- hosts: localhost
  gather_facts: false
  vars:
    older: {ports: [1, 2, 2], inner: {names: [a, b], kept: 1}}
    newer: {ports: [2, 3], inner: {names: [b, c]}}
  tasks:
    - name: each way to merge lists
      debug:
        msg:
          flat: "{{ older | combine(newer, list_merge=item) }}"
          recursive: "{{ older | combine(newer, list_merge=item, recursive=true) }}"
      loop: [replace, keep, append, prepend, append_rp, prepend_rp]
    - name: each comparison, below, at and above its boundary
      debug:
        msg:
          operators: "{{ [a < b, a <= b, a == b, a != b, a >= b, a > b] }}"
          tests: "{{ [a is lt(b), a is le(b), a is eq(b), a is ne(b), a is ge(b), a is gt(b)] }}"
      vars: {a: "{{ item[0] }}", b: "{{ item[1] }}"}
      loop: [[1, 2], [2, 2], [3, 2], [2.0, 2], [a, b], [b, b], [b, B], [[1], [1, 0]], [[1], [1]], [[2], [1, 9]]]
    - name: repetition from either side
      debug: {msg: "{{ ['ab' * item, item * 'ab', [1, 2] * item, item * [1, 2]] }}"}
      loop: [2, 0, -1]
