recorded: true
differences:
  - {task: A value of the wrong type, paths: [msg, argument_errors], row: Wording of rare failures}
