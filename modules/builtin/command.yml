module: command
short_description: Run a program
description:
  - Runs a program with no shell, so pipes, wildcards and redirections are plain text. Use M(shell) for those.
  - The task fails if the exit code is not 0, and is otherwise changed.
author: The runbook authors
extends_documentation_fragment: [command]
attributes:
  check_mode:
    support: partial
    details: The command never runs. With O(creates) or O(removes) the task says whether it would; otherwise it is skipped.
  diff_mode: {support: none}
options:
  expand_argument_vars:
    description: Replace C($NAME) and a leading C(~) in each argument. An unset name stays as written.
    type: bool
    default: true
  executable: {description: "Only gives a warning, as in Ansible. It is an option of M(shell).", type: str}
examples: |
  - name: Read the current context
    command: kubectl config current-context
    register: context
    changed_when: false
  - name: Make a key once
    command:
      argv: [openssl, genrsa, -out, tls key.pem, "2048"]
      creates: tls key.pem
returns:
  cmd: {description: The command as it was given., returned: always, type: raw}
  rc: {description: "The exit code, or minus the number of the signal that ended it.", returned: always, type: int}
  stdout: {description: What the command printed., returned: always, type: str}
  stdout_lines: {description: The same as a list of lines., returned: always, type: list}
  stderr: {description: What it printed as errors., returned: always, type: str}
  stderr_lines: {description: The same as a list of lines., returned: always, type: list}
  start: {description: "The local time at which it started, or null if it did not run.", returned: success, type: str}
  end: {description: The local time at which it ended., returned: success, type: str}
  delta: {description: How long it took., returned: success, type: str}
