- name: restart
  debug: {msg: "{{ role_name }}"}
