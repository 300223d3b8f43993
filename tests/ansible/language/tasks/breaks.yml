- name: included failure
  fail:
