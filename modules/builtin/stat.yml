module: stat
short_description: Describe a file
description:
  - Tells whether a path exists and what is there. It changes nothing.
author: The runbook authors
attributes:
  check_mode: {support: full}
  diff_mode: {support: none}
options:
  path: {description: The path to look at., type: path, required: true, aliases: [dest, name]}
  follow: {description: "Describe what a link points to, not the link.", type: bool, default: false}
  get_checksum: {description: Compute the checksum of a regular file., type: bool, default: true}
  checksum_algorithm:
    description: The algorithm of the checksum.
    type: str
    default: sha1
    choices: [md5, sha1, sha224, sha256, sha384, sha512]
    aliases: [checksum, checksum_algo]
  get_mime:
    description: Ask the C(file) program for the media type.
    type: bool
    default: true
    aliases: [mime, mime_type, mime-type]
  get_attributes:
    description: Ask the C(lsattr) program for the file system's flags.
    type: bool
    default: true
    aliases: [attr, attributes]
  get_selinux_context: {description: Not supported. A task that turns it on fails., type: bool, default: false}
examples: |
  - name: Look for local overrides
    stat:
      path: values.local.yaml
    register: overrides
returns:
  stat:
    description: What was found.
    returned: success
    type: complex
    contains:
      exists: {description: Something is there., returned: success, type: bool}
      path: {description: The path., returned: when it exists, type: str}
      mode: {description: The permissions in octal., returned: when it exists, type: str}
      size: {description: The size in bytes., returned: when it exists, type: int}
      isreg: {description: It is a regular file., returned: when it exists, type: bool}
      isdir: {description: It is a folder., returned: when it exists, type: bool}
      islnk: {description: It is a symbolic link., returned: when it exists, type: bool}
      ischr: {description: It is a character device., returned: when it exists, type: bool}
      isblk: {description: It is a block device., returned: when it exists, type: bool}
      isfifo: {description: It is a named pipe., returned: when it exists, type: bool}
      issock: {description: It is a socket., returned: when it exists, type: bool}
      uid: {description: The owner's number., returned: when it exists, type: int}
      gid: {description: The group's number., returned: when it exists, type: int}
      pw_name: {description: The owner's name., returned: when it exists, type: str}
      gr_name: {description: The group's name., returned: when it exists, type: str}
      inode: {description: The inode number., returned: when it exists, type: int}
      dev: {description: The device that holds it., returned: when it exists, type: int}
      nlink: {description: The number of hard links., returned: when it exists, type: int}
      atime: {description: "The last read, in seconds since 1970.", returned: when it exists, type: float}
      mtime: {description: The last write., returned: when it exists, type: float}
      ctime: {description: The last change of any kind., returned: when it exists, type: float}
      rusr: {description: The owner may read it., returned: when it exists, type: bool}
      wusr: {description: The owner may write it., returned: when it exists, type: bool}
      xusr: {description: The owner may run it., returned: when it exists, type: bool}
      rgrp: {description: The group may read it., returned: when it exists, type: bool}
      wgrp: {description: The group may write it., returned: when it exists, type: bool}
      xgrp: {description: The group may run it., returned: when it exists, type: bool}
      roth: {description: Others may read it., returned: when it exists, type: bool}
      woth: {description: Others may write it., returned: when it exists, type: bool}
      xoth: {description: Others may run it., returned: when it exists, type: bool}
      isuid: {description: The set-user-id bit is on., returned: when it exists, type: bool}
      isgid: {description: The set-group-id bit is on., returned: when it exists, type: bool}
      blocks: {description: The blocks of 512 bytes in use., returned: when it exists, type: int}
      block_size: {description: The file system's block size., returned: when it exists, type: int}
      device_type: {description: The number of a device., returned: when it exists, type: int}
      readable: {description: This user may read it., returned: when it exists, type: bool}
      writeable: {description: This user may write it., returned: when it exists, type: bool}
      executable: {description: This user may run it., returned: when it exists, type: bool}
      lnk_target: {description: What the link holds., returned: for a link, type: str}
      lnk_source: {description: The real path that it leads to., returned: for a link, type: str}
      checksum: {description: The checksum., returned: with get_checksum, type: str}
      mimetype: {description: "The media type, or V(unknown).", returned: with get_mime, type: str}
      charset: {description: "The character set, or V(unknown).", returned: with get_mime, type: str}
      attributes: {description: The flags by name., returned: with get_attributes, type: list}
      attr_flags: {description: The flags as letters., returned: with get_attributes, type: str}
      version: {description: The generation number., returned: with get_attributes, type: str}
