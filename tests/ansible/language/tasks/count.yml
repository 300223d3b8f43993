- name: count up
  set_fact: {count: "{{ count | default(0) | int + 1 }}"}
- name: count again
  include_tasks: count.yml
  when: count | int < 2
