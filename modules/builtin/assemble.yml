module: assemble
short_description: Join the files of a folder into one
description:
  - Joins the files in the order of their names, and starts each on a new line. The file is replaced in one step, and only if it differs.
author: The runbook authors
extends_documentation_fragment: [files, files_write]
attributes:
  check_mode: {support: full}
  diff_mode: {support: full}
options:
  src: {description: The folder of fragments. Folders inside it are passed over., type: path, required: true}
  dest: {description: The file to write., type: path, required: true}
  delimiter: {description: "A line to put between fragments. It may hold escapes such as V(\\\\n).", type: str}
  regexp: {description: Only the files whose name has a match for this regular expression., type: str}
  ignore_hidden: {description: Pass over the files whose name starts with a dot., type: bool, default: false}
  remote_src:
    description: When off, O(src) is sought in C(files/) of the role and the playbook.
    type: bool
    default: true
  decrypt: {description: "Decrypt vault files, when O(remote_src) is off.", type: bool, default: true}
examples: |
  - name: Join the manifests
    assemble:
      src: build/manifests
      dest: build/all.yaml
      delimiter: "---"
      regexp: '\.yaml$'
returns:
  msg: {description: V(OK)., returned: with remote_src, type: str}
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
