recorded: true
varies:
  - {task: Structured content with a backup, paths: [backup_file]}
differences:
  - {task: Preview, paths: [dest, src, checksum, md5sum], row: "`copy` and `template` in check mode"}
  - {task: Content, paths: [src], row: &source "`src` in the result of `copy` and `template`"}
  - {task: Structured content with a backup, paths: [src], row: *source}
  - {task: Not forced, paths: [src], row: *source}
  - {task: Into a new folder, paths: [src], row: *source}
  - {task: Template*, paths: [src], row: *source}
