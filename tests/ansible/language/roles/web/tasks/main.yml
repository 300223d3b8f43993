- name: precedence
  debug: {msg: "{{ [over_defaults, under_role, under_params, over_task, base_default, shared_default] }}"}
  vars: {under_role: task, over_task: task}
  changed_when: true
  notify: "web : restart"
- name: nested file
  include_tasks: more/first.yml
