varies:
  - {task: Unpack a top folder that has no entry, paths: [src]}
differences:
  - {task: Unpack*, paths: [extract_results], row: "`unarchive`"}
