module: fail
short_description: Fail with a message
description:
  - Fails the task. It is used with C(when), to stop a host for a reason of your own.
author: The runbook authors
attributes: {check_mode: {support: full}, diff_mode: {support: none}}
options:
  msg:
    description: The reason.
    type: raw
    default: Failed as requested from task
examples: |
  - name: Refuse an image without a version
    fail:
      msg: Pin the image to a version
    when: image.endswith(':latest')
returns: {}
