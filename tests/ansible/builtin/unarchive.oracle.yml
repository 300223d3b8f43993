differences:
  - {task: Unpack*, paths: [extract_results], row: "`unarchive`"}
