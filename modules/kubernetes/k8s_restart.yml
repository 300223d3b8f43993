module: k8s_restart
short_description: Restart the pods of a workload
description:
  - Does what C(kubectl rollout restart) does. It stamps the pod template with the time, and the workload replaces its pods by its own strategy.
  - Every run is a change, so it suits a handler. A paused Deployment is refused.
  - Ansible has no such module.
author: The runbook authors
extends_documentation_fragment: [k8s_auth]
attributes: {check_mode: {support: full}, diff_mode: {support: full}}
options:
  api_version:
    description: The API version of the kind.
    type: str
    default: apps/v1
    aliases: [api, version]
  kind:
    description: V(Deployment), V(StatefulSet) or V(DaemonSet).
    type: str
    default: Deployment
  name:
    description: The name of one workload, which must exist.
    type: str
  namespace:
    description: The namespace of the workloads.
    type: str
  label_selectors:
    description: In place of O(name), restart every workload of the kind that matches all of these.
    type: list
    elements: str
  wait:
    description: Wait until the new pods are ready and the old ones have been replaced.
    type: bool
    default: false
  wait_sleep:
    description: Seconds between looks, for a user who may not watch.
    type: int
    default: 5
  wait_timeout:
    description: Seconds after which the wait fails.
    type: int
    default: 120
examples: |
  - name: Restart the shop
    kubernetes.core.k8s_restart:
      namespace: shop
      name: web
      wait: true
returns:
  resources:
    description: The workloads that were restarted.
    returned: success
    type: list
    elements: dict
  result:
    description: The workload.
    returned: with O(name)
    type: dict
  duration:
    description: The seconds that the wait took.
    returned: with O(wait), outside check mode
    type: int
  reason:
    description: The HTTP phrase of the server's refusal.
    returned: when the server refused
    type: str
