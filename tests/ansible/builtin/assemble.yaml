- hosts: localhost
  gather_facts: false
  tasks:
    - file: {path: "{{ scratch }}/parts/inner", state: directory}
    - copy: {dest: "{{ scratch }}/parts/{{ item.key }}", content: "{{ item.value }}"}
      loop: "{{ {'b.conf': 'two', 'a.conf': 'one' ~ newline, '.hidden': 'dot', 'c.txt': 'last'} | dict2items }}"
      vars: {newline: "\n"}
      no_log: true
    - {name: all, assemble: {src: "{{ scratch }}/parts", dest: "{{ scratch }}/all", mode: "0640"}}
    - {name: again, assemble: {src: "{{ scratch }}/parts", dest: "{{ scratch }}/all", mode: "0640"}}
    - {name: chosen, assemble: {src: "{{ scratch }}/parts", dest: "{{ scratch }}/some", regexp: 'conf|hid', ignore_hidden: true, delimiter: '#\t-'}}
    - {name: from the project, assemble: {src: tree, dest: "{{ scratch }}/own", remote_src: false}, no_log: true}
    - {name: no folder, assemble: {src: "{{ scratch }}/none", dest: "{{ scratch }}/x"}, ignore_errors: true}
    - {name: a file, assemble: {src: "{{ scratch }}/all", dest: "{{ scratch }}/x"}, ignore_errors: true}
    - {name: contents, slurp: {src: "{{ scratch }}/{{ item }}"}, loop: [all, some, own]}
