differences:
  - {task: Use it, paths: [msg], row: Template error messages}
cores: [2.20.3]
