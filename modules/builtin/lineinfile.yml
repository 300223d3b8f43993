module: lineinfile
short_description: Ensure that a line is in a file, or is not
description:
  - >-
    Replaces the last line that matches, or adds the line if none does. With V(absent), it removes every line that
    matches.
author: The runbook authors
extends_documentation_fragment: [files, files_write, files_edit]
attributes:
  check_mode: {support: full}
  diff_mode: {support: full}
options:
  state: {description: Whether the line must be there., type: str, default: present, choices: [absent, present]}
  line: {description: The line., type: str, aliases: [value]}
  regexp:
    description: A pattern that picks the line to replace or remove. It should match O(line) too.
    type: str
    aliases: [regex]
  search_string: {description: "Plain text that picks the line, in place of O(regexp).", type: str}
  backrefs:
    description: Fill C(\1) and C(\g<name>) in O(line) from O(regexp). With no match, nothing is added.
    type: bool
    default: false
  insertafter:
    description: A pattern for the line after which to add it, or V(EOF). With no match it goes at the end.
    type: str
  insertbefore:
    description: A pattern for the line before which to add it, or V(BOF). With no match it goes at the end.
    type: str
  firstmatch: {description: "Use the first line that matches, not the last.", type: bool, default: false}
  create: {description: Create a missing file and its folders., type: bool, default: false}
examples: |
  - name: Set the image tag
    lineinfile:
      path: build/values.yaml
      regexp: "^tag:"
      line: "tag: v2"
returns:
  backup: {description: "The name of the backup, or empty.", returned: when the file exists, type: str}
  found: {description: How many lines matched., returned: with state absent, type: int}
  rc: {description: "256 for a folder, and 257 for a missing file.", returned: for a bad path, type: int}
  details: {description: What is wrong with O(mode)., returned: for a bad mode, type: raw}
