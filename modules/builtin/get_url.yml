module: get_url
short_description: Download a file
description:
  - Downloads from an C(http), C(https) or C(file) address. The file is replaced in one step, and only if it differs.
  - Check mode downloads to a temporary folder, to tell whether the file would change.
author: The runbook authors
extends_documentation_fragment: [url, files]
attributes:
  check_mode: {support: full}
  diff_mode: {support: full}
options:
  url_username: {description: The user for Basic or Digest authentication., type: str, aliases: [username]}
  dest:
    description: The file to write, or a folder to put it in under the server's name for it.
    type: path
    required: true
  checksum:
    description: >-
      C(ALGORITHM:DIGEST), or C(ALGORITHM:URL) of a checksum list. A file that has it is not downloaded again, and a
      download that lacks it fails.
    type: str
    default: ""
  backup:
    description: Keep the old content beside the file, under a name that holds the time.
    type: bool
    default: false
  headers: {description: Headers to send., type: dict}
  timeout: {description: The seconds for which the server may stay silent., type: int, default: 10}
  tmp_dest: {description: The folder to download to first. By default it is C(TMPDIR) or the system's., type: path}
examples: |
  - name: Download the installer
    get_url:
      url: https://example.com/v2/install.yaml
      dest: build/install.yaml
      checksum: sha256:https://example.com/v2/SHA256SUMS
returns:
  url: {description: The address., returned: always, type: str}
  dest: {description: The file., returned: always, type: str}
  elapsed: {description: The whole seconds taken., returned: always, type: int}
  status_code: {description: The HTTP status., returned: when the server answered, type: int}
  response: {description: The status line., returned: for an error status, type: str}
  src: {description: The temporary file that held it., returned: after a download, type: str}
  checksum_src: {description: Its SHA-1., returned: after a download, type: str}
  md5sum: {description: Its MD5., returned: after a download, type: str}
  checksum_dest: {description: "The SHA-1 of the file that was there, or null.", returned: after a download, type: str}
  backup_file: {description: The name of the backup., returned: with backup, type: str}
  owner: {description: The user that owns the file., returned: when it exists, type: str}
  uid: {description: That user's number., returned: when it exists, type: int}
  group: {description: The group that owns the file., returned: when it exists, type: str}
  gid: {description: That group's number., returned: when it exists, type: int}
  mode: {description: The permissions in octal., returned: when it exists, type: str}
  size: {description: The size in bytes., returned: when it exists, type: int}
  state: {description: "What is there, such as V(file).", returned: when it exists, type: str}
  details: {description: What is wrong with O(mode)., returned: for a bad mode, type: raw}
