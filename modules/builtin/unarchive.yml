module: unarchive
short_description: Unpack an archive
description:
  - >-
    Unpacks zip, and tar that is plain or packed with gzip, bzip2, xz or zstd. The last three need the program of that
    name. Only entries that differ are written.
  - >-
    An archive is refused whole if an entry would land outside O(dest), by its name or through a link. A hard link is
    unpacked as a copy.
author: The runbook authors
extends_documentation_fragment: [files]
attributes:
  check_mode: {support: full}
  diff_mode: {support: full}
options:
  src:
    description: >-
      The archive, sought in C(files/) of the role and the playbook. With O(remote_src) it may be an address.
    type: path
    required: true
  dest: {description: The folder to unpack in. It must exist., type: path, required: true}
  remote_src:
    description: Take O(src) as it is written, with no search and no decryption. Off by default.
    type: bool
  copy: {description: The opposite of O(remote_src)., type: bool}
  creates: {description: Skip the task if this path exists., type: path}
  include: {description: Unpack only these entries. Wildcards work., type: list, elements: str, default: []}
  exclude:
    description: >-
      Leave out these entries. Wildcards work. In a zip, a pattern must match an entry's whole name. In a tar, it may
      start at any level, and a folder's name covers what is in it.
    type: list
    elements: str
    default: []
  extra_opts:
    description: >-
      Any of C(--strip-components), C(--exclude), C(--add-file), C(--wildcards), C(--no-anchored), C(--no-same-owner),
      C(--no-same-permissions), C(--overwrite), C(--show-transformed-names), C(--show-stored-names), C(-j),
      C(--transform) with one substitution, and names of entries, for every format. Another option fails the task.
    type: list
    elements: str
    default: []
  keep_newer: {description: Leave a file that is newer than the archive's., type: bool, default: false}
  list_files: {description: List the entries in RV(files)., type: bool, default: false}
  validate_certs: {description: Check the server's certificate when O(src) is an address., type: bool, default: true}
  decrypt: {description: Decrypt an archive that is a vault file., type: bool, default: true}
  io_buffer_size: {description: Not supported. A task that gives it fails., type: int}
examples: |
  - name: Install one program from a release
    unarchive:
      src: https://example.com/tool-linux-amd64.tar.gz
      remote_src: true
      dest: bin
      include: [linux-amd64/tool]
      extra_opts: [--strip-components=1]
returns:
  src: {description: The archive., returned: success, type: str}
  dest: {description: The folder., returned: success, type: str}
  handler:
    description: Its format, such as V(TgzArchive) or V(ZipArchive).
    returned: when the archive was read
    type: str
  files: {description: "The entries, as paths under RV(dest).", returned: with list_files, type: list, elements: str}
  owner: {description: The user that owns the folder., returned: when it exists, type: str}
  uid: {description: That user's number., returned: when it exists, type: int}
  group: {description: The group that owns the folder., returned: when it exists, type: str}
  gid: {description: That group's number., returned: when it exists, type: int}
  mode: {description: The permissions in octal., returned: when it exists, type: str}
  size: {description: The size in bytes., returned: when it exists, type: int}
  state: {description: "What is there, such as V(file).", returned: when it exists, type: str}
  details: {description: What is wrong with O(mode)., returned: for a bad mode, type: raw}
