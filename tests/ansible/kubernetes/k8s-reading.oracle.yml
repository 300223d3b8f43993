differences:
  - {task: Read as a user with no rights, paths: [msg, reason], row: A refusal by the server}
