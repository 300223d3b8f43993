differences:
  - {task: Write the same content again, paths: [status, changed], row: "`k8s_cp` changed"}
