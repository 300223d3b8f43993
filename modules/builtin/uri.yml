module: uri
short_description: Call an HTTP service
description:
  - Sends one request, and fails unless the status is an expected one. A JSON reply is parsed.
author: The runbook authors
extends_documentation_fragment: [url, files]
attributes:
  check_mode: {support: none}
  diff_mode: {support: none}
options:
  url_username: {description: The user for Basic or Digest authentication., type: str, aliases: [user]}
  method: {description: The HTTP method., type: str, default: GET}
  headers: {description: Headers to send. They override those that other options set., type: dict, default: {}}
  body: {description: What to send. Text goes as it is; a list or dict is encoded as O(body_format) says., type: raw}
  body_format:
    description: >-
      The encoding and Content-Type of O(body). A multipart field is text, or a dict of C(filename), C(content),
      C(mime_type) and C(multipart_encoding).
    type: str
    default: raw
    choices: [form-urlencoded, json, raw, form-multipart]
  src:
    description: A file to send in place of O(body), sought in C(files/) of the role and the playbook.
    type: path
  remote_src:
    description: Take O(src) as it is written, with no search and no decryption.
    type: bool
    default: false
  dest:
    description: A file or folder to save the reply in. The server may answer that an existing file is current.
    type: path
  return_content: {description: Put the reply's text in RV(content)., type: bool, default: false}
  status_code:
    description: The statuses that count as success. V(-1) stands for no answer.
    type: list
    elements: int
    default: [200]
  follow_redirects:
    description: >-
      V(safe) follows a redirect for GET and HEAD, V(urllib2) also for a POST that becomes a GET, V(all) always, and
      V(none) never.
    type: str
    default: safe
    choices: [all, "no", none, safe, urllib2, "yes"]
  timeout: {description: The seconds for which the server may stay silent., type: int, default: 30}
  creates: {description: Send nothing if this path exists., type: path}
  removes: {description: Send nothing unless this path exists., type: path}
  ca_path: {description: A PEM file with the certificate authorities to trust., type: path}
  unix_socket: {description: "A Unix socket to connect to, in place of the address's host.", type: path}
examples: |
  - name: Wait until the service is healthy
    uri:
      url: https://shop.example.com/healthz
    register: health
    until: health.status == 200
    retries: 30
    delay: 2
  - name: Create a project
    uri:
      url: https://registry.example.com/api/projects
      method: POST
      body: {name: shop}
      body_format: json
      status_code: [201, 409]
returns:
  status: {description: "The HTTP status, or -1 if no answer came.", returned: when a request was made, type: int}
  url: {description: The address that answered., returned: when a request was made, type: str}
  redirected: {description: A redirect was followed., returned: when a request was made, type: bool}
  elapsed: {description: The whole seconds taken., returned: when a request was made, type: int}
  json: {description: The parsed reply., returned: for a JSON reply, type: raw}
  content: {description: The reply as text., returned: with return_content, type: str}
  cookies: {description: The cookies that were set., returned: for a 2xx status, type: dict}
  cookies_string: {description: The same as the value of a Cookie header., returned: for a 2xx status, type: str}
  <header>:
    description: Its value, under its name in lower case with underscores.
    returned: for each header of the reply
    type: str
  stdout: {description: Why not., returned: when no request was needed, type: str}
  stdout_lines: {description: The same as a list of lines., returned: when no request was needed, type: list}
  path: {description: The file that holds the reply., returned: with dest, type: str}
  owner: {description: The user that owns the file., returned: when it exists, type: str}
  uid: {description: That user's number., returned: when it exists, type: int}
  group: {description: The group that owns the file., returned: when it exists, type: str}
  gid: {description: That group's number., returned: when it exists, type: int}
  mode: {description: The permissions in octal., returned: when it exists, type: str}
  size: {description: The size in bytes., returned: when it exists, type: int}
  state: {description: "What is there, such as V(file).", returned: when it exists, type: str}
