varies:
  - {task: Generate a name, paths: [result.metadata.name]}
differences:
  - {task: "Refused, for a conflict", paths: [msg], row: A refusal by the server}
  - {task: Stop at an error, paths: [msg], row: A refusal by the server}
  - {task: Stop at an error, paths: [changed, result], row: A task that fails midway}
