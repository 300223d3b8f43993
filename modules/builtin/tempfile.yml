module: tempfile
short_description: Create a temporary file or folder
description:
  - Creates a file or folder that only its owner can read. It stays until a task removes it.
author: The runbook authors
attributes:
  check_mode: {support: none}
  diff_mode: {support: none}
options:
  state: {description: What to create., type: str, default: file, choices: [directory, file]}
  path: {description: The folder to create it in. By default it is C(TMPDIR) or the system's., type: path}
  prefix: {description: The start of the name., type: str, default: ansible.}
  suffix: {description: The end of the name., type: str, default: ""}
examples: |
  - name: Make a work folder
    tempfile:
      state: directory
      suffix: .build
    register: work
returns:
  path: {description: The new file or folder., returned: success, type: str}
  owner: {description: The user that owns the path., returned: when it exists, type: str}
  uid: {description: That user's number., returned: when it exists, type: int}
  group: {description: The group that owns the path., returned: when it exists, type: str}
  gid: {description: That group's number., returned: when it exists, type: int}
  mode: {description: The permissions in octal., returned: when it exists, type: str}
  size: {description: The size in bytes., returned: when it exists, type: int}
  state: {description: "What is there, such as V(file).", returned: when it exists, type: str}
