- name: show {{ shown }}
  debug: {msg: "{{ shown }}"}
