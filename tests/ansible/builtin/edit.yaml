- hosts: localhost
  gather_facts: false
  ignore_errors: true
  diff: true
  vars:
    conf: "{{ scratch }}/app.conf"
  tasks:
    - name: Prepare
      shell: printf '[a]\nport=1\nname=x\n[b]\nport=2\nlast' > {{ conf }}
    - name: Replace the last match
      lineinfile: {path: "{{ conf }}", regexp: ^port=, line: port=3}
    - name: Back references
      lineinfile: {path: "{{ conf }}", regexp: '^(port)=(?P<n>\d)$', line: '\1=\g<n>0', backrefs: true, firstmatch: true}
    - name: Append after a last line with no end
      lineinfile: {path: "{{ conf }}", line: extra}
    - name: Present already
      lineinfile: {path: "{{ conf }}", line: extra, insertbefore: BOF, mode: "0600"}
    - name: Insert after
      lineinfile: {path: "{{ conf }}", search_string: host=, line: host=h, insertafter: '^\['}
    - name: Remove lines
      lineinfile: {path: "{{ conf }}", regexp: ^(last|extra)$, state: absent}
    - name: Line in a missing file
      lineinfile: {path: "{{ scratch }}/missing", line: x}
    - name: Line in a new file
      lineinfile: {path: "{{ scratch }}/new/file", line: x, create: true}
    - name: Insert a block
      blockinfile: {path: "{{ conf }}", block: "one\ntwo", insertbefore: '^\[b', prepend_newline: true, append_newline: true}
    - name: Change the block
      blockinfile: {path: "{{ conf }}", block: "three\n"}
    - name: Same block
      blockinfile: {path: "{{ conf }}", block: three}
    - name: Remove the block
      blockinfile: {path: "{{ conf }}", state: absent}
    - name: Block in a new file
      blockinfile: {path: "{{ scratch }}/block", block: x, marker: "// {mark}", create: true}
    - name: Replace in a section
      replace: {path: "{{ conf }}", regexp: '^(\w+)=(.*)$', replace: '\1: \2', after: '\[a\]', before: '\[b\]'}
    - name: Replace nothing
      replace: {path: "{{ conf }}", regexp: absent}
    - name: Replace with no section
      replace: {path: "{{ conf }}", regexp: port, after: absent}
    - name: Replace in a missing file
      replace: {path: "{{ scratch }}/missing", regexp: x}
