differences:
  - {task: Use it, paths: [msg], row: Template error messages}
