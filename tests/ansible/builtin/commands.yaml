- hosts: localhost
  gather_facts: false
  ignore_errors: true
  environment: {GREETING: hi there}
  tasks:
    - name: Free form with quotes and variables
      command: printf '%s\n\n' "a b" $GREETING '${GREETING}' $UNSET_NAME * chdir={{ scratch }}
    - name: Argv with stdin
      command: {argv: [cat, "-"], stdin: "one\r\ntwo", strip_empty_ends: false}
    - name: Variables left alone
      command: {argv: [echo, $GREETING, 5], expand_argument_vars: false}
    - name: Missing program
      command: no-such-program --help
    - name: Missing folder
      command: {cmd: pwd, chdir: "{{ scratch }}/nowhere"}
    - name: No command
      command: {chdir: /}
    - name: Shell that fails
      shell: echo out; echo err >&2; touch made.txt; exit 3
      args: {chdir: "{{ scratch }}"}
    - name: Creates matches a pattern
      command: touch again creates=made.* chdir={{ scratch }}
    - name: Removes finds nothing
      shell: {cmd: rm gone, removes: "{{ scratch }}/gone"}
    - name: Another shell, several lines
      shell: |
        words=(a b c)
        echo "${words[1]} $GREETING"
      args: {executable: /bin/bash}
    - name: Killed by a signal
      shell: kill -TERM $$
    - name: Check mode skips
      command: touch never
      check_mode: true
    - name: Check mode with creates
      command: touch never creates=never
      check_mode: true
    - name: Pause
      pause: {seconds: 1}
    - name: Pause with no terminal
      pause: {prompt: Continue}
    - name: Wait for a port
      wait_for: {port: "{{ http_url | urlsplit('port') }}"}
    - name: Wait for a port to close
      wait_for: {port: "{{ http_url | urlsplit('port') }}", state: stopped, timeout: 1}
    - name: Wait for text in a file
      wait_for: {path: "{{ playbook_dir }}/files/hello.txt", search_regex: '^(h)(?P<rest>\w+)$'}
    - name: Wait for a file in vain
      wait_for: {path: "{{ scratch }}/never", timeout: 1}
    - name: Wait for a file to go
      wait_for: {path: "{{ scratch }}/never", state: absent}
    - name: Wait in check mode
      wait_for: {path: "{{ scratch }}/never", timeout: 1}
      check_mode: true
