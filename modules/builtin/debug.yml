module: debug
short_description: Show a message or the value of a variable
description:
  - Prints a message, or the value of an expression, while the play runs. Secrets in it are masked.
author: The runbook authors
attributes: {check_mode: {support: full}, diff_mode: {support: none}}
options:
  msg:
    description: What to show. It may be text, a list or a mapping.
    type: raw
    default: Hello world!
  var:
    description: An expression to show, written without braces. Something undefined gives a warning, not a failure.
    type: str
  verbosity:
    description: The task is skipped unless the run has at least this many C(-v).
    type: int
    default: 0
examples: |
  - name: Say where we are
    debug:
      msg: "Deploying to {{ inventory_hostname }}"

  - name: Show the groups, with -vv only
    debug:
      var: group_names
      verbosity: 2
returns:
  <expression>: {description: The value of O(var)., returned: when O(var) is given, type: raw}
  skipped_reason: {description: Why nothing was shown., returned: when O(verbosity) is not met, type: str}
