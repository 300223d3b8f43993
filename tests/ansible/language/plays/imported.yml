- hosts: localhost
  vars: {given: by the play}
  tasks:
    - name: imported play
      debug: {msg: "{{ [given, playbook_dir | basename, ansible_play_name, ansible_facts.system, ansible_env.HOME is defined] }}"}
