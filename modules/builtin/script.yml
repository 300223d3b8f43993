module: script
short_description: Copy a script to the host and run it there
description:
  - Finds the script as M(copy) finds a file, runs it with the arguments that follow its name, and removes it again. The host needs no Python.
  - The task fails if the exit code is not 0, and is otherwise changed.
author: The runbook authors
attributes:
  check_mode:
    support: partial
    details: The script never runs. With O(creates) or O(removes) the task says whether it would; otherwise it is skipped.
  diff_mode: {support: none}
options:
  cmd: {description: The script and its arguments. They may also follow the module's name directly., type: str, required: true}
  chdir: {description: The folder to run in. It must be an absolute path., type: str}
  creates: {description: Skip the task if this path exists on the host., type: str}
  removes: {description: Skip the task unless this path exists on the host., type: str}
  executable: {description: The program that is given the script. By default its first line decides., type: str}
examples: |
  - name: Prepare the disks
    script: prepare-disks.sh /dev/vdb
    args:
      creates: /data/ready
returns:
  rc: {description: The exit code., returned: when it ran, type: int}
  stdout: {description: What the script printed., returned: when it ran, type: str}
  stdout_lines: {description: The same as a list of lines., returned: when it ran, type: list}
  stderr: {description: What it printed as errors., returned: when it ran, type: str}
  stderr_lines: {description: The same as a list of lines., returned: when it ran, type: list}
