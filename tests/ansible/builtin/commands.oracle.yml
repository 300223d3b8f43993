varies:
  - {task: Pause*, paths: [stdout]}
differences:
  - {task: No command, paths: [msg], row: "`command` with no command"}
  - {task: Pause*, paths: [stdout_lines, stderr_lines], row: "Result of `pause`"}
