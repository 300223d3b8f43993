module: blockinfile
short_description: Keep a marked block of lines in a file
description:
  - Adds, updates or removes the lines between two marker lines. Give each block of a file its own O(marker).
author: The runbook authors
extends_documentation_fragment: [files, files_write, files_edit]
attributes:
  check_mode: {support: full}
  diff_mode: {support: full}
options:
  state: {description: Whether the block must be there., type: str, default: present, choices: [absent, present]}
  block: {description: "The lines. With none, the block is removed.", type: str, default: "", aliases: [content]}
  marker:
    description: The marker line, where C({mark}) stands for O(marker_begin) or O(marker_end).
    type: str
    default: "# {mark} ANSIBLE MANAGED BLOCK"
  marker_begin: {description: The word in the opening marker., type: str, default: BEGIN}
  marker_end: {description: The word in the closing marker., type: str, default: END}
  insertafter:
    description: A pattern for the line after which a new block goes, or V(EOF). The last match counts.
    type: str
  insertbefore:
    description: A pattern for the line before which a new block goes, or V(BOF). The last match counts.
    type: str
  prepend_newline: {description: Keep an empty line before the block., type: bool, default: false}
  append_newline: {description: Keep an empty line after the block., type: bool, default: false}
  create: {description: Create a missing file and its folders., type: bool, default: false}
examples: |
  - name: Add the resources
    blockinfile:
      path: build/kustomization.yaml
      insertafter: "^resources:"
      block: |
        - service.yaml
        - ingress.yaml
returns:
  backup_file: {description: The name of the backup., returned: with backup, type: str}
  rc: {description: "256 for a folder, and 257 for a missing file.", returned: for a bad path, type: int}
  details: {description: What is wrong with O(mode)., returned: for a bad mode, type: raw}
