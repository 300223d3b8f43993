- hosts: localhost
  gather_facts: false
  ignore_errors: true
  diff: true
  tasks:
    - name: Folders
      file: {path: "{{ scratch }}/a/b", state: directory, mode: "0750"}
    - name: Folders again
      file: {path: "{{ scratch }}/a/b/", state: directory, mode: 0750}
    - name: Touch
      file: {path: "{{ scratch }}/a/b/f.txt", state: touch, mode: "u=rw,g=u-w,o=", modification_time: "202001020304.05"}
    - name: Touch that preserves
      file: {path: "{{ scratch }}/a/b/f.txt", state: touch, modification_time: preserve, access_time: preserve}
    - name: Symbolic mode through a tree
      file: {path: "{{ scratch }}/a", state: directory, recurse: true, mode: "a+rX,g+s"}
    - name: Mode in check mode
      file: {path: "{{ scratch }}/a/b/f.txt", mode: "600"}
      check_mode: true
    - name: Bad mode
      file: {path: "{{ scratch }}/a/b/f.txt", mode: rwx}
    - name: Unknown owner
      file: {path: "{{ scratch }}/a/b/f.txt", owner: no-such-user}
    - name: Missing file
      file: {path: "{{ scratch }}/missing", state: file}
    - name: Folder over a file
      file: {path: "{{ scratch }}/a/b/f.txt", state: directory}
    - name: Link
      file: {src: b/f.txt, dest: "{{ scratch }}/a/link", state: link}
    - name: Link to nothing
      file: {src: nothing, dest: "{{ scratch }}/a/dangling", state: link}
    - name: Link over a file
      file: {src: "{{ scratch }}/a", dest: "{{ scratch }}/a/b/f.txt", state: link}
    - name: Hard link
      file: {src: "{{ scratch }}/a/b/f.txt", dest: "{{ scratch }}/a/.hard", state: hard}
    - name: Stat a file
      stat: {path: "{{ scratch }}/a/b/f.txt", checksum: sha256, get_attributes: false, get_mime: false}
    - name: Stat a link
      stat: {path: "{{ scratch }}/a/link", get_attributes: false, get_mime: false}
    - name: Stat with every detail
      stat: {path: "{{ playbook_dir }}/files/hello.txt"}
    - name: Stat nothing
      stat: {path: "{{ scratch }}/missing"}
    - name: Find by pattern
      find: {paths: "{{ scratch }}", patterns: "*.txt,*.md", recurse: true, get_checksum: true, age: 1w}
    - name: Find links
      find: {paths: ["{{ scratch }}/a", "{{ scratch }}/missing"], file_type: link}
    - name: Find by content
      find: {paths: "{{ playbook_dir }}/files/tree", recurse: true, contains: tw, patterns: '.*\.(conf|txt)', use_regex: true, size: -1k}
    - name: Find to a depth
      find: {paths: "{{ scratch }}", recurse: true, depth: 2, file_type: directory, excludes: a}
    - name: Slurp
      slurp: {src: "{{ playbook_dir }}/files/hello.txt"}
    - name: Slurp nothing
      slurp: {src: "{{ scratch }}/missing"}
    - name: Slurp a folder
      slurp: {src: "{{ scratch }}/a"}
    - name: Temporary folder
      tempfile: {state: directory, path: "{{ scratch }}", suffix: .d}
    - name: Remove a tree
      file: {path: "{{ scratch }}/a/b", state: absent}
    - name: Remove nothing
      file: {path: "{{ scratch }}/a/b", state: absent}
