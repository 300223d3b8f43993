varies:
  - {task: Scale *, paths: [result.status.conditions]}
differences:
  - {task: "Refused, *", paths: [msg], row: A refusal by the server}
  - {task: Scale what is missing, paths: [msg, reason, result, duration], row: A refusal by the server}
  - {task: Time out *, paths: [msg], row: A wait that times out}
  - {task: Time out scaling, paths: [changed, result, duration], row: A task that fails midway}
