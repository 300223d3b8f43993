- name: hello
  debug: {msg: "{{ [role_name, ansible_role_name, ansible_collection_name] }}"}
