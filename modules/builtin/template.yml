module: template
short_description: Render a Jinja template to a file
description:
  - Renders a template with the task's variables. The file is replaced in one step, and only if it differs.
  - O(mode) may also be V(preserve), for the mode of the template.
author: The runbook authors
extends_documentation_fragment: [files, files_write]
attributes:
  check_mode: {support: full}
  diff_mode: {support: full}
options:
  src: {description: "The template, sought in C(templates/) of the role and the playbook.", type: path, required: true}
  dest: {description: "The file to write, or the folder to write it in.", type: path, required: true}
  force:
    description: Replace a file that differs. When off, only a missing file is written.
    type: bool
    default: true
  follow: {description: "Write through a link at O(dest). When off, the link is replaced.", type: bool, default: false}
  output_encoding:
    description: The encoding to write, such as V(latin-1), V(cp1252) or V(utf-16).
    type: str
    default: utf-8
  newline_sequence:
    description: The line end to write, one of V(\n), V(\r) and V(\r\n).
    type: str
    default: '\n'
  trim_blocks: {description: Drop the first newline after a statement., type: bool, default: true}
  lstrip_blocks: {description: Drop the spaces between the start of a line and a statement., type: bool, default: false}
  variable_start_string: {description: The mark that opens an expression., type: str, default: "{{"}
  variable_end_string: {description: The mark that closes an expression., type: str, default: "}}"}
  block_start_string: {description: The mark that opens a statement., type: str, default: "{%"}
  block_end_string: {description: The mark that closes a statement., type: str, default: "%}"}
  comment_start_string: {description: The mark that opens a comment., type: str, default: "{#"}
  comment_end_string: {description: The mark that closes a comment., type: str, default: "#}"}
examples: |
  - name: Render the values
    template:
      src: values.yaml.j2
      dest: build/values.yaml
      mode: "0644"
returns:
  dest: {description: The file or folder written., returned: success, type: str}
  path: {description: The same as RV(dest)., returned: when the content was right already, type: str}
  src: {description: Where the content came from., returned: when the content differs, type: str}
  checksum: {description: The SHA-1 of the content., returned: for a single file, type: str}
  md5sum: {description: The MD5 of the content., returned: when the content differs, type: str}
  backup_file: {description: The name of the backup., returned: with backup, type: str}
  owner: {description: The user that owns the file., returned: when it exists, type: str}
  uid: {description: That user's number., returned: when it exists, type: int}
  group: {description: The group that owns the file., returned: when it exists, type: str}
  gid: {description: That group's number., returned: when it exists, type: int}
  mode: {description: The permissions in octal., returned: when it exists, type: str}
  size: {description: The size in bytes., returned: when it exists, type: int}
  state: {description: "What is there, such as V(file).", returned: when it exists, type: str}
  exit_status: {description: The exit code of O(validate)., returned: when validation fails, type: int}
  stdout: {description: What the validation printed., returned: when validation fails, type: str}
  stdout_lines: {description: The same as a list of lines., returned: when validation fails, type: list}
  stderr: {description: What it printed as errors., returned: when validation fails, type: str}
  stderr_lines: {description: The same as a list of lines., returned: when validation fails, type: list}
  details: {description: What is wrong with O(mode)., returned: for a bad mode, type: raw}
