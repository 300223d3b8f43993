module: raw
short_description: Run a line of shell on a host that may have no Python
description:
  - Sends the line straight to the host's shell. Use it to install Python; after that, M(command) and M(shell) are faster.
  - The task fails if the exit code is not 0, and is otherwise changed.
author: The runbook authors
attributes:
  check_mode: {support: none}
  diff_mode: {support: none}
options:
  cmd: {description: The line. It usually follows the module's name directly., type: str, required: true}
  executable: {description: The shell to use in place of the one that the user logs in with., type: str}
notes:
  - Over SSH the line runs on a terminal, so its errors arrive in RV(stdout) and its lines end in a carriage return. The variable C(ansible_ssh_use_tty) turns that off.
examples: |
  - name: Install Python
    raw: command -v python3 || apt-get install -y python3
    become: true
returns:
  rc: {description: The exit code., returned: always, type: int}
  stdout: {description: What the line printed., returned: always, type: str}
  stdout_lines: {description: The same as a list of lines., returned: always, type: list}
  stderr: {description: What it printed as errors., returned: always, type: str}
  stderr_lines: {description: The same as a list of lines., returned: always, type: list}
