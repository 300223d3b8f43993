module: replace
short_description: Replace every match of a pattern in a file
description:
  - >-
    Replaces all matches in a file or in a section of it. For a second run to change nothing, the pattern must not match
    its own replacement.
author: The runbook authors
extends_documentation_fragment: [files, files_write, files_edit]
attributes:
  check_mode: {support: full}
  diff_mode: {support: full}
options:
  regexp: {description: The pattern. C(^) and C($) match at each line., type: str, required: true}
  replace: {description: "The new text, in which C(\\1) and C(\\g<name>) stand for groups.", type: str, default: ""}
  after: {description: "A pattern after which the section starts. In it, a dot matches line ends too.", type: str}
  before: {description: "A pattern before which the section ends. In it, a dot matches line ends too.", type: str}
examples: |
  - name: Use the mirror
    replace:
      path: build/install.yaml
      regexp: 'image: docker\.io/(.+)$'
      replace: 'image: mirror.example.com/\1'
returns:
  backup_file: {description: The name of the backup., returned: with backup, type: str}
  rc: {description: "0; on failure 256 for a folder, and 257 for a missing file.", returned: success, type: int}
  details: {description: What is wrong with O(mode)., returned: for a bad mode, type: raw}
