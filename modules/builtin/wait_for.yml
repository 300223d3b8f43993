module: wait_for
short_description: Wait for a port or a file
description:
  - >-
    Waits until a TCP port opens, closes or has no connections left, or until a file appears, goes or holds some text.
    With neither O(port) nor O(path) it waits for O(timeout).
author: The runbook authors
attributes:
  check_mode: {support: none}
  diff_mode: {support: none}
options:
  host: {description: The host of O(port)., type: str, default: 127.0.0.1}
  port: {description: The TCP port., type: int}
  path: {description: "The file, in place of O(port).", type: path}
  state:
    description: >-
      V(started) and V(present) wait for it to be there, V(stopped) and V(absent) for it to go, and V(drained) for the
      connections to a local port to end, on Linux only.
    type: str
    default: started
    choices: [absent, drained, present, started, stopped]
  search_regex:
    description: A pattern that the file, or what the port sends, must hold. C(^) and C($) match at each line.
    type: str
  timeout: {description: The seconds after which the task fails., type: int, default: 300}
  connect_timeout: {description: The seconds allowed for each try to connect., type: int, default: 5}
  delay: {description: The seconds before the first look., type: int, default: 0}
  sleep: {description: The seconds between looks., type: int, default: 1}
  msg: {description: The message to fail with on a timeout., type: str}
  exclude_hosts: {description: "With V(drained), hosts whose connections do not count.", type: list, elements: str}
  active_connection_states:
    description: With V(drained), the TCP states that count.
    type: list
    elements: str
    default: [ESTABLISHED, FIN_WAIT1, FIN_WAIT2, SYN_RECV, SYN_SENT, TIME_WAIT]
examples: |
  - name: Wait for the forwarded port
    wait_for:
      port: 8080
      timeout: 30
returns:
  elapsed: {description: The whole seconds waited., returned: always, type: int}
  match_groups: {description: The groups of O(search_regex)., returned: success, type: list}
  match_groupdict: {description: Its named groups., returned: success, type: dict}
  port: {description: The value of O(port)., returned: success, type: int}
  path: {description: The value of O(path)., returned: success, type: str}
  search_regex: {description: The value of O(search_regex)., returned: success, type: str}
  state: {description: "The value of O(state), or what is at O(path).", returned: success, type: str}
  owner: {description: The user that owns the file., returned: when it exists, type: str}
  uid: {description: That user's number., returned: when it exists, type: int}
  group: {description: The group that owns the file., returned: when it exists, type: str}
  gid: {description: That group's number., returned: when it exists, type: int}
  mode: {description: The permissions in octal., returned: when it exists, type: str}
  size: {description: The size in bytes., returned: when it exists, type: int}
