module: find
short_description: List files that match
description:
  - Lists what is in folders and passes every test given. Names within a folder come in sorted order.
author: The runbook authors
attributes:
  check_mode: {support: full}
  diff_mode: {support: none}
options:
  paths: {description: The folders to search., type: list, elements: path, required: true, aliases: [name, path]}
  patterns:
    description: Wildcard patterns, of which the name must match one. With none, every name matches.
    type: list
    elements: str
    default: []
    aliases: [pattern]
  excludes: {description: Patterns that the name must not match., type: list, elements: str, aliases: [exclude]}
  use_regex:
    description: Read O(patterns) and O(excludes) as regular expressions that match from the start of the name.
    type: bool
    default: false
  contains:
    description: >-
      A regular expression that a line of the file must start with. It applies when O(file_type) is V(file).
    type: str
  read_whole_file:
    description: Search for O(contains) anywhere in the file, across lines too.
    type: bool
    default: false
  encoding: {description: The encoding for O(contains). By default it is UTF-8., type: str}
  file_type: {description: What to look for., type: str, default: file, choices: [any, directory, file, link]}
  age: {description: "The least age, or with a minus sign the greatest, in s, m, h, d or w, such as V(-2d).", type: str}
  age_stamp:
    description: The time that O(age) is measured from.
    type: str
    default: mtime
    choices: [atime, ctime, mtime]
  size:
    description: The least size of a file, or with a minus sign the greatest, in b, k, m, g or t, such as V(10m).
    type: str
  mode: {description: "The permissions to look for, in octal or symbolic form.", type: raw}
  exact_mode: {description: "Want exactly O(mode). When off, any one of its bits will do.", type: bool, default: true}
  recurse: {description: Search the folders below too., type: bool, default: false}
  depth: {description: "With O(recurse), how many levels to search.", type: int}
  hidden: {description: Include names that start with a dot., type: bool, default: false}
  follow: {description: Search folders that are reached through links., type: bool, default: false}
  limit: {description: Stop after this many matches., type: int}
  get_checksum: {description: Compute the checksum of each file found., type: bool, default: false}
  checksum_algorithm:
    description: The algorithm of the checksum.
    type: str
    default: sha1
    choices: [md5, sha1, sha224, sha256, sha384, sha512]
    aliases: [checksum, checksum_algo]
examples: |
  - name: List the manifests
    find:
      paths: manifests
      patterns: ["*.yaml", "*.yml"]
      recurse: true
    register: manifests
returns:
  files:
    description: The matches, each with C(path), C(mode), C(size), C(mtime) and the other basic keys of M(stat).
    returned: success
    type: list
    elements: dict
  matched: {description: How many matched., returned: success, type: int}
  examined: {description: How many were looked at., returned: success, type: int}
  skipped_paths: {description: "Each path that could not be searched, with the reason.", returned: success, type: dict}
  details: {description: What is wrong with O(mode)., returned: for a bad mode, type: raw}
