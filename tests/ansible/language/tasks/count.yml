- name: count up
  set_fact: {count: "{{ count | default(0) + 1 }}"}
- name: count again
  include_tasks: count.yml
  when: count < 2
