# Runs on five hosts over SSH. It must give the same results and files under Ansible and runbook.
- hosts: nodes
  gather_subset: [min]
  serial: [2, 3]
  vars:
    base: "{{ ansible_facts.env.HOME }}/{{ scratch | basename }}"
  handlers:
    - name: note the change
      shell: echo changed >> {{ base }}/changes
  tasks:
    - ping:
      run_once: true
    - debug: {msg: "{{ ansible_facts.user_id }} {{ ansible_facts.system }} {{ ansible_facts.discovered_interpreter_python is defined }}"}
    - file: {path: "{{ base }}", state: directory, mode: "0750"}
    - name: Copy text
      copy: {dest: "~/{{ scratch | basename }}/text", content: "{{ item.text }}\n", mode: "{{ item.mode }}"}
      loop: [{text: one, mode: "0640"}, {text: one, mode: "0640"}, {text: one, mode: "u=rw,go="}, {text: two, mode: "0600"}]
      # Ansible takes seconds for each.
      when: inventory_hostname == 'node1' or item.text == 'two'
      diff: true
    - name: Copy into a folder
      template: {src: motd.j2, dest: "{{ base }}/etc/", mode: "0644"}
      notify: note the change
    - name: Run a command
      command: cat text
      args: {chdir: "{{ base }}"}
    - name: Run a script of shell
      shell: read -r line; echo "$line $MODE $USER" | tee made; exit 3
      args: {chdir: "{{ base }}", stdin: typed, creates: mad*}
      environment: {MODE: "a b"}
      loop: [1, 2]
      failed_when: false
    - lineinfile: {path: "{{ base }}/text", line: three}
    - fetch: {src: "{{ base }}/text", dest: "{{ scratch }}/fetched"}
    - name: Delegate to this machine
      copy: {dest: "{{ scratch }}/{{ inventory_hostname }}", content: "{{ ansible_facts.user_id }}", mode: "0644"}
      delegate_to: localhost

- hosts: localhost
  gather_facts: false
  tasks:
    - name: Delegate to a host
      command: id -un
      delegate_to: node2

- hosts: node1
  gather_facts: false
  tasks:
    - raw: echo "$USER"; echo wrong >&2
    - script: report.sh 'a b' c
    - name: Copy a folder
      copy: {src: files/, dest: "{{ scratch | basename }}/tree", mode: "0644"}
    - name: Keep a file that exists
      copy: {dest: "{{ scratch | basename }}/text", content: other, force: false}
    - name: Reject content
      copy: {dest: "{{ scratch | basename }}/text", content: other, validate: grep -q absent %s}
      ignore_errors: true
    - name: Miss a program
      command: no-such-program
      ignore_errors: true
    - meta: reset_connection
    - wait_for_connection: {timeout: 30}
    - name: Run a job
      command: echo done
      async: 30
      poll: 1
      register: job
      no_log: true
    - debug: {var: job.stdout}
