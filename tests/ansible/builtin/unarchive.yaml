- hosts: localhost
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: Prepare
      shell: |
        mkdir -p top/bin all stripped
        echo run > top/bin/tool; chmod 750 top/bin/tool; echo read > top/README; ln -s bin/tool top/link
        tar --sort=name -czf top.tgz top
      args: {chdir: "{{ scratch }}"}
    - name: Unpack
      unarchive: {src: "{{ scratch }}/top.tgz", dest: "{{ scratch }}/all", remote_src: true, list_files: true}
    - name: Unpack again
      unarchive: {src: "{{ scratch }}/top.tgz", dest: "{{ scratch }}/all", remote_src: true}
    - name: Unpack a part
      unarchive:
        src: "{{ scratch }}/top.tgz"
        dest: "{{ scratch }}/stripped"
        remote_src: true
        extra_opts: [--strip-components=1]
        exclude: [README]
    - name: Skipped by creates
      unarchive: {src: "{{ scratch }}/top.tgz", dest: "{{ scratch }}/all", creates: "{{ scratch }}/all/top"}
    - name: Missing folder
      unarchive: {src: "{{ scratch }}/top.tgz", dest: "{{ scratch }}/missing", remote_src: true}
    - name: What was written
      shell: find all stripped -printf '%p %y %m %l\n' | sort
      args: {chdir: "{{ scratch }}"}
