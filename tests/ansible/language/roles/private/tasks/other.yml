- name: other entry
  debug: {msg: "{{ over_task }}"}
