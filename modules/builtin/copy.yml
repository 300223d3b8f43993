module: copy
short_description: Write a file or copy a tree
description:
  - >-
    Makes a file hold given text or another file's content, or copies a folder. Each file is replaced in one step, and
    only if it differs.
  - O(mode) may also be V(preserve), for the mode of the source.
  - >-
    In a folder copied with O(remote_src), files and folders keep the modes of their sources, and O(mode) is that of
    RV(dest) alone.
author: The runbook authors
extends_documentation_fragment: [files, files_write]
attributes:
  check_mode: {support: full}
  diff_mode: {support: full}
options:
  src:
    description: >-
      The file or folder to copy, sought in C(files/) of the role and the playbook. With a closing slash, a folder's
      contents are copied and not the folder itself.
    type: path
  content: {description: "The text to write, in place of O(src). A list or dict is written as JSON.", type: raw}
  dest:
    description: The file to write, or the folder to copy into. With a closing slash the folder is created.
    type: path
    required: true
  remote_src:
    description: Take O(src) as it is written, with no search and no decryption.
    type: bool
    default: false
  force:
    description: Replace a file that differs. When off, only a missing file is written.
    type: bool
    default: true
  follow: {description: "Write through a link at O(dest). When off, the link is replaced.", type: bool, default: false}
  local_follow:
    description: Copy what links in a folder point to. By default that is so unless O(remote_src) is on.
    type: bool
  directory_mode: {description: The mode of the folders that the task creates., type: raw}
  checksum: {description: The SHA-1 that the content must have., type: str}
  decrypt: {description: Decrypt a source that is a vault file., type: bool, default: true}
examples: |
  - name: Save the kubeconfig
    copy:
      content: "{{ kubeconfig_text }}"
      dest: build/kubeconfig
      mode: "0600"
  - name: Copy the base manifests
    copy:
      src: base/
      dest: build/manifests/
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
  expected_checksum: {description: The value of O(checksum)., returned: when it does not match, type: str}
