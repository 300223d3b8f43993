module: slurp
short_description: Read a file into a variable
description:
  - Gives a file's bytes in base64. The content is never treated as a template.
author: The runbook authors
attributes:
  check_mode: {support: full}
  diff_mode: {support: none}
options:
  src: {description: The file to read., type: path, required: true, aliases: [path]}
examples: |
  - name: Read the certificate
    slurp:
      src: certs/tls.crt
    register: certificate
returns:
  content: {description: The file in base64. Decode it with the C(b64decode) filter., returned: success, type: str}
  encoding: {description: Always V(base64)., returned: success, type: str}
  source: {description: The path that was read., returned: success, type: str}
