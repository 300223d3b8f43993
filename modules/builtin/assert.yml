module: assert
short_description: Fail unless conditions hold
description:
  - Judges conditions in order, and fails at the first that is false.
author: The runbook authors
attributes: {check_mode: {support: full}, diff_mode: {support: none}}
options:
  that:
    description: One condition or a list of them, written as for C(when).
    type: list
    elements: raw
    required: true
  fail_msg:
    description: The message of a failure, as text or a list of lines.
    type: raw
    default: Assertion failed
    aliases: [msg]
  success_msg:
    description: The message when all conditions hold.
    type: raw
    default: All assertions passed
  quiet:
    description: Leaves the message of a success off the screen.
    type: bool
    default: false
examples: |
  - name: Check the number of replicas
    assert:
      that:
        - replicas is defined
        - replicas | int >= 2
      fail_msg: Production needs at least two replicas
returns:
  assertion: {description: The condition that was false., returned: failure, type: raw}
  evaluated_to: {description: What that condition gave., returned: failure, type: bool}
