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
    - name: Prepare other shapes
      shell: |
        mkdir dot bare root some
        tar --sort=name -czf dot.tgz -C top .; tar -czf bare.tgz top/bin/tool
      args: {chdir: "{{ scratch }}"}
    - name: Unpack an entry for the folder itself
      unarchive: {src: "{{ scratch }}/dot.tgz", dest: "{{ scratch }}/dot", remote_src: true, list_files: true, mode: o-rx}
    - name: Unpack a top folder that has no entry
      unarchive: {src: "file://{{ scratch }}/bare.tgz", dest: "{{ scratch }}/bare", remote_src: true, mode: "0700"}
    - name: Unpack with the top folder stripped
      unarchive:
        src: "{{ scratch }}/top.tgz"
        dest: "{{ scratch }}/root"
        remote_src: true
        list_files: true
        mode: "0750"
        extra_opts: [--strip-components=1]
    - name: Unpack a name at any level
      unarchive:
        src: "{{ scratch }}/top.tgz"
        dest: "{{ scratch }}/some"
        remote_src: true
        extra_opts: [--no-anchored, --overwrite, --no-same-permissions, tool]
    - name: What else was written
      shell: find dot bare root some -printf '%p %y %m\n' | sort
      args: {chdir: "{{ scratch }}"}
