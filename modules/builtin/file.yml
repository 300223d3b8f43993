module: file
short_description: Manage a file, folder or link
description:
  - >-
    Creates or removes a folder or link, and sets the mode, owner and times of any path. Use M(copy) or M(template) for
    content.
author: The runbook authors
extends_documentation_fragment: [files]
attributes:
  check_mode: {support: full}
  diff_mode: {support: full}
options:
  path: {description: The path to manage., type: path, required: true, aliases: [dest, name]}
  state:
    description: >-
      What the path must be; by default, what it is. V(absent) removes a whole tree, V(directory) creates missing
      parents, V(file) never creates, and V(touch) creates an empty file or updates the times.
    type: str
    choices: [absent, directory, file, hard, link, touch]
  src:
    description: What a link points to. For a symbolic link, a relative path starts from the link's folder.
    type: path
  recurse:
    description: With V(directory), apply the mode, owner and times to all that is in it.
    type: bool
    default: false
  force: {description: Make a link even if O(src) is missing or a file is in the way., type: bool, default: false}
  follow: {description: "Apply the mode, owner and times to what a link points to.", type: bool, default: true}
  modification_time:
    description: >-
      V(now), V(preserve) or a local time. By default it is V(now) for V(touch), and otherwise V(preserve).
    type: str
  modification_time_format:
    description: How O(modification_time) is written, as a strptime format.
    type: str
    default: "%Y%m%d%H%M.%S"
  access_time: {description: "Like O(modification_time), for the time of the last read.", type: str}
  access_time_format: {description: How O(access_time) is written., type: str, default: "%Y%m%d%H%M.%S"}
examples: |
  - name: Make a private folder
    file:
      path: build/secrets
      state: directory
      mode: "0700"
  - name: Point at the current release
    file:
      src: v2
      dest: build/current
      state: link
returns:
  path: {description: The path., returned: except for links and touch, type: str}
  dest: {description: The path., returned: for links and touch, type: str}
  src: {description: What the link points to., returned: for links, type: str}
  owner: {description: The user that owns the path., returned: when it exists, type: str}
  uid: {description: That user's number., returned: when it exists, type: int}
  group: {description: The group that owns the path., returned: when it exists, type: str}
  gid: {description: That group's number., returned: when it exists, type: int}
  mode: {description: The permissions in octal., returned: when it exists, type: str}
  size: {description: The size in bytes., returned: when it exists, type: int}
  state: {description: "What is there, such as V(file).", returned: when it exists, type: str}
  details: {description: What is wrong with O(mode)., returned: for a bad mode, type: raw}
