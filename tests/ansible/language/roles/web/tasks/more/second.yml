- name: search path
  debug: {msg: "{{ [lookup('file', 'note.txt'), ansible_search_path | map('basename'), role_path | basename] }}"}
