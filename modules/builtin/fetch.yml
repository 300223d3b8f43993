module: fetch
short_description: Collect a file for each host
description:
  - Copies a file into a folder named after the inventory host, or to one place with O(flat).
author: The runbook authors
attributes:
  check_mode: {support: full}
  diff_mode: {support: full}
options:
  src: {description: The file to copy., type: path, required: true}
  dest: {description: The folder under which to put C(HOST/SRC)., type: path, required: true}
  flat: {description: "Write to O(dest) itself, or into it if it ends with a slash.", type: bool, default: false}
  fail_on_missing: {description: Fail if O(src) is missing or is a folder., type: bool, default: true}
  validate_checksum: {description: Read the copy back and compare its checksum., type: bool, default: true}
examples: |
  - name: Keep the report
    fetch:
      src: /tmp/report.json
      dest: reports/
      flat: true
returns:
  file: {description: The source., returned: unless it fails, type: str}
  dest: {description: The copy., returned: when the source exists, type: str}
  checksum: {description: The SHA-1 of the content., returned: when the source exists, type: str}
  md5sum: {description: The MD5 of the content., returned: when the source exists, type: str}
  remote_checksum: {description: The same as RV(checksum)., returned: changed, type: str}
  remote_md5sum: {description: Always null., returned: changed, type: str}
