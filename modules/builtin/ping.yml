module: ping
short_description: Check that a host can be reached and has Python
description:
  - Logs in to the host, starts Python there, and answers. It sends no ICMP packet.
author: The runbook authors
attributes:
  check_mode: {support: full}
  diff_mode: {support: none}
options:
  data: {description: The text to answer with. V(crash) makes the task fail., type: str, default: pong}
examples: |
  - name: Check every node
    ping:
returns:
  ping: {description: The text of O(data)., returned: success, type: str}
