varies:
  - {task: Stat with every detail, paths: [stat.version]}
  - {task: Temporary folder, paths: [path]}
differences:
  - {task: Touch that preserves, paths: [diff], row: "`file` diff of an unchanged `touch`"}
  - {task: Find to a depth, paths: [examined], row: "`find` with `depth` or `limit`"}
