- hosts: localhost
  gather_facts: false
  ignore_errors: true
  vars: {app: shop, ports: [80, 443]}
  tasks:
    - name: Content
      copy: {content: "one\n", dest: "{{ scratch }}/a.txt", mode: "0640"}
    - name: Same content, new mode
      copy: {content: "one\n", dest: "{{ scratch }}/a.txt", mode: u+x}
    - name: Not forced
      copy: {content: two, dest: "{{ scratch }}/a.txt", force: false}
    - name: Preview
      copy: {src: hello.txt, dest: "{{ scratch }}/a.txt"}
      check_mode: true
      diff: true
    - name: Rejected by validate
      copy: {content: two, dest: "{{ scratch }}/a.txt", validate: grep -q one %s}
    - name: Structured content with a backup
      copy: {content: {b: [1, é], a: null}, dest: "{{ scratch }}/a.txt", backup: true}
    - name: Into a new folder
      copy: {src: hello.txt, dest: "{{ scratch }}/new/deep/", directory_mode: "0700"}
    - name: Missing folder
      copy: {content: x, dest: "{{ scratch }}/missing/a.txt"}
    - name: Missing source
      copy: {src: "{{ scratch }}/missing", dest: "{{ scratch }}/b.txt", remote_src: true}
    - name: Tree
      copy: {src: tree, dest: "{{ scratch }}/trees"}
    - name: Remote file
      copy: {src: "{{ scratch }}/a.txt", dest: "{{ scratch }}/new", remote_src: true, mode: preserve}
    - name: Remote tree contents
      copy: {src: "{{ scratch }}/trees/tree/", dest: "{{ scratch }}/contents", remote_src: true}
    - name: Prepare a tree with modes
      shell: mkdir -p app/keys; touch app/run app/keys/key; chmod 750 app/run; chmod 700 app/keys; chmod 600 app/keys/key
      args: {chdir: "{{ scratch }}"}
    - name: Remote tree into a folder
      copy: {src: "{{ scratch }}/app", dest: "{{ scratch }}/contents", remote_src: true, mode: "0751"}
    - name: Modes of the remote tree
      shell: find contents/app -printf '%p %m\n' | sort
      args: {chdir: "{{ scratch }}"}
    - name: Template
      template: {src: app.conf.j2, dest: "{{ scratch }}/app.conf"}
    - name: Template again
      template: {src: app.conf.j2, dest: "{{ scratch }}/app.conf"}
    - name: Template with other markers, line ends and encoding
      template:
        src: brackets.j2
        dest: "{{ scratch }}/new/"
        variable_start_string: "[%"
        variable_end_string: "%]"
        newline_sequence: '\r\n'
        output_encoding: latin-1
    - name: Fetch
      fetch: {src: "{{ playbook_dir }}/files/hello.txt", dest: "{{ scratch }}/fetched/", flat: true}
    - name: Fetch again
      fetch: {src: "{{ playbook_dir }}/files/hello.txt", dest: "{{ scratch }}/fetched/hello.txt", flat: true}
    - name: Fetch nothing
      fetch: {src: "{{ scratch }}/missing", dest: "{{ scratch }}/fetched", fail_on_missing: false}
    - name: What was written
      shell: find . -mindepth 1 ! -name '*~' -printf '%p %m\n' | sort; cat a.txt app.conf *~; od -c new/brackets.j2
      args: {chdir: "{{ scratch }}"}
