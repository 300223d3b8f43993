varies:
  - {task: Download*, paths: [src]}
differences:
  - {task: Download with a wrong checksum, paths: [msg], row: "`get_url` with a wrong checksum"}
  - {task: Redirect of a post, paths: [body], row: "`uri` reply that is not followed or not saved"}
