differences:
  - {task: not a list, paths: [msg], row: Wording of messages, core: 2.17.6}
