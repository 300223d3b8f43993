module: requeue_after
short_description: Have the operator reconcile this object again after a time
description:
  - Under C(runbook operator), the next run comes after this time, in place of the reconcile period. An event can still bring it sooner, and a failed run is retried as usual.
  - The play goes on. Follow the task with C(meta) and V(end_play) to stop there.
  - In a finalizer's run it keeps the finalizer on the object. Outside an operator it does nothing.
author: The runbook authors
attributes: {check_mode: {support: full}, diff_mode: {support: none}}
options:
  time:
    description: A duration, such as V(30s) or V(1h30m).
    type: str
    required: true
examples: |
  - name: Look again in half a minute
    operator_sdk.util.requeue_after:
      time: 30s
returns:
  period:
    description: The time, as it was given.
    returned: success
    type: str
