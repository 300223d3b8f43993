differences:
  - {task: Run a command that fails, paths: [msg], row: "`k8s_exec` failures"}
