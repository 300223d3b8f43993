- name: main entry
  debug: {msg: "{{ private_default }}"}
