module: k8s_exec
short_description: Run a command in a container
description:
  - Runs a command in a running container, and shows its lines as they come.
  - The task always reports a change, and fails when the command exits with anything but 0. Use C(changed_when) and
    C(failed_when) to say otherwise.
author: The runbook authors
extends_documentation_fragment: [k8s_auth]
attributes:
  check_mode: {support: none}
  diff_mode: {support: none}
options:
  namespace:
    description: The namespace of the pod.
    type: str
    required: true
  pod:
    description: The name of the pod.
    type: str
    required: true
  container:
    description: The container to run in. By default, the pod's first.
    type: str
  command:
    description:
      - The program and its arguments, split as a shell would split them.
      - No shell runs it, so for pipes and variables write C(sh -c '...').
    type: str
    required: true
notes:
  - Check mode skips the task, since the command might change something. Set C(check_mode) to V(false) on a task that
    only reads.
  - A command is never sent twice. If the connection breaks, the task fails.
examples: |
  - name: Migrate the database
    kubernetes.core.k8s_exec:
      namespace: shop
      pod: web-0
      command: ./manage migrate --no-input

  - name: See whether the cache is warm
    kubernetes.core.k8s_exec:
      namespace: shop
      pod: web-0
      container: cache
      command: sh -c 'ls /cache | grep -q .'
    register: warm
    check_mode: false
    changed_when: false
    failed_when: warm.rc > 1
returns:
  rc: {description: The exit code., returned: when the command ran, type: int}
  return_code: {description: An older name of RV(rc)., returned: when the command ran, type: int}
  stdout: {description: What it wrote to standard output., returned: when the command ran, type: str}
  stdout_lines: {description: RV(stdout) as lines., returned: when the command ran, type: list}
  stderr: {description: What it wrote to standard error., returned: when the command ran, type: str}
  stderr_lines: {description: RV(stderr) as lines., returned: when the command ran, type: list}
