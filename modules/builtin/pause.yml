module: pause
short_description: Wait for a time or for an answer
description:
  - Waits for a given time, or until the user answers. With no terminal to ask on, it warns and goes on.
author: The runbook authors
attributes:
  check_mode: {support: full}
  diff_mode: {support: none}
options:
  seconds: {description: How long to wait., type: float}
  minutes: {description: "How long to wait, in place of O(seconds).", type: float}
  prompt: {description: "The question to ask, or the text to show during a timed wait.", type: str}
  echo:
    description: Show what is typed. When off, the answer is also masked in later output.
    type: bool
    default: true
examples: |
  - name: Let the cache warm up
    pause:
      seconds: 30
  - name: Ask before going on
    pause:
      prompt: Promote to production?
    register: answer
returns:
  user_input: {description: "The answer, or empty.", returned: success, type: str}
  start: {description: The local time at which the wait began., returned: success, type: str}
  stop: {description: The local time at which it ended., returned: success, type: str}
  delta: {description: Its length in whole seconds., returned: success, type: int}
  echo: {description: The value of O(echo)., returned: success, type: bool}
  stdout: {description: A sentence that gives the length., returned: success, type: str}
  stderr: {description: Always empty., returned: success, type: str}
  rc: {description: Always 0., returned: success, type: int}
