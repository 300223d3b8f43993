module: k8s_scale
short_description: Set the number of replicas of a workload
description:
  - Scales a Deployment, StatefulSet, ReplicaSet, ReplicationController or any custom resource with a scale subresource.
    For a Job it sets the parallelism.
  - With no name, it scales every object of the kind that matches O(label_selectors).
  - Of several definitions, it scales those that can be scaled and passes over the rest.
author: The runbook authors
extends_documentation_fragment: [k8s_auth, k8s_name, k8s_resource]
attributes: {check_mode: {support: full}, diff_mode: {support: full}}
options:
  replicas:
    description: The number of replicas.
    type: int
    required: true
  current_replicas:
    description: Scale only an object that has this many now. Any other is left, with a warning.
    type: int
  resource_version:
    description: Scale only an object at this version. Any other is left, with a warning.
    type: str
  label_selectors:
    description: With no name, label selectors that must all match.
    type: list
    elements: str
    default: []
  continue_on_error:
    description: With several objects, go on after one fails, and list it in RV(errors).
    type: bool
    default: false
  wait:
    description: After a change, wait until just that many replicas run and are ready. A Job is not waited for.
    type: bool
    default: true
  wait_timeout:
    description: Seconds after which the wait fails.
    type: int
    default: 20
  wait_sleep:
    description: Seconds between looks, for a user who may not watch. Otherwise a change is seen as it happens.
    type: int
    default: 5
examples: |
  - name: Run three web pods
    kubernetes.core.k8s_scale:
      api_version: apps/v1
      kind: Deployment
      namespace: shop
      name: web
      replicas: 3
      wait_timeout: 120
returns:
  result:
    description: The object after the task; empty when none matched or a precondition did not hold.
    returned: for at most one object
    type: dict
  duration:
    description: The seconds that the wait took.
    returned: for at most one object, with O(wait)
    type: int
  results:
    description: The C(changed), RV(result) and RV(duration) of each object.
    returned: for several objects
    type: list
    elements: dict
  errors:
    description: An C(error) message for each object that failed.
    returned: when some of several objects failed
    type: list
    elements: dict
  reason:
    description: The HTTP phrase of the server's refusal, such as V(Not Found).
    returned: when the server refused
    type: str
