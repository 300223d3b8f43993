module: shell
short_description: Run a shell script
description:
  - Runs text through a shell. Pass variables through the C(quote) filter, or use M(command), which has no shell.
  - The task fails if the exit code is not 0, and is otherwise changed.
author: The runbook authors
extends_documentation_fragment: [command]
attributes:
  check_mode:
    support: partial
    details: The command never runs. With O(creates) or O(removes) the task says whether it would; otherwise it is skipped.
  diff_mode: {support: none}
options:
  executable: {description: The shell to use in place of C(/bin/sh)., type: path}
examples: |
  - name: Count the pods
    shell: set -o pipefail; kubectl get pods -n {{ app | quote }} -o name | wc -l
    args:
      executable: /bin/bash
    changed_when: false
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
