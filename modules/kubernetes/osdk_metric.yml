module: osdk_metric
short_description: Update a metric of the operator
description:
  - Under C(runbook operator), the metric appears in the operator's C(/metrics), without labels. All objects share it, and it keeps the type and description that it was first given.
  - Every run is a change.
author: The runbook authors
attributes: {check_mode: {support: full}, diff_mode: {support: none}}
options:
  name:
    description: The name of the metric.
    type: str
    required: true
  description:
    description: Its help text.
    type: str
    required: true
  address:
    description: The default stands for the operator that runs the task, and then no request is made. Otherwise the other options are posted here as JSON.
    type: str
    default: http://localhost:5050/metrics
  counter:
    description: Makes it a counter.
    type: dict
    suboptions:
      increment: {description: Add one., type: bool}
      add: {description: 'Add this, which must not be negative.', type: float}
  gauge:
    description: Makes it a gauge. It is set first, and then changed.
    type: dict
    suboptions:
      set: {description: Set it to this., type: float}
      increment: {description: Add one., type: bool}
      decrement: {description: Subtract one., type: bool}
      add: {description: Add this., type: float}
      subtract: {description: Subtract this., type: float}
      set_to_current_time: {description: Set it to the seconds since 1970., type: bool}
  histogram:
    description: Makes it a histogram.
    type: dict
    suboptions:
      observe: {description: Count this value., type: float}
  summary:
    description: Makes it a summary.
    type: dict
    suboptions:
      observe: {description: Count this value., type: float}
examples: |
  - name: Count the backups
    operator_sdk.util.osdk_metric:
      name: shop_backups_total
      description: Backups that were made
      counter: {increment: true}
returns: {}
