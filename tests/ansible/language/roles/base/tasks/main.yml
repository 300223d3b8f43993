- name: base runs
  debug: {msg: "{{ [shared_default, over_task, ansible_parent_role_names | default([])] }}"}
