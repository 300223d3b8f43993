differences:
  - {task: Taint *, paths: [result.metadata, result.status], row: "`k8s_taint` result"}
