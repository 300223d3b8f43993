module: k8s_log
short_description: Read the log of a pod
description:
  - Reads the log of a pod, chosen by its name, by labels, or by the workload or Service that selects it.
  - Where several pods match, the first that is not being deleted is read.
author: The runbook authors
extends_documentation_fragment: [k8s_auth]
attributes:
  check_mode: {support: full}
  diff_mode: {support: none}
options:
  api_version:
    description: The API version of O(kind).
    type: str
    default: v1
    aliases: [api, version]
  kind:
    description: V(Pod), or a kind with a pod selector, such as V(Deployment), V(Job) or V(Service).
    type: str
    default: Pod
  name:
    description: The name of the object. Give this or O(label_selectors).
    type: str
  namespace:
    description: The namespace of the object.
    type: str
  label_selectors:
    description: Selectors that the pod must all match, such as V(app=web).
    type: list
    elements: str
    default: []
  container:
    description: The container to read. Needed when the pod has several, unless O(all_containers) is set.
    type: str
  all_containers:
    description: Read every container, one log after another. Init containers are left out.
    type: bool
  since_seconds:
    description: Read only what was logged within this many seconds.
    type: str
  previous:
    description: Read the log of the run before the last restart.
    type: bool
    default: false
  tail_lines:
    description: Read only this many lines from the end. V(0) means all.
    type: int
examples: |
  - name: Read the end of a Job's log
    kubernetes.core.k8s_log:
      api_version: batch/v1
      kind: Job
      name: migrate
      namespace: shop
      tail_lines: 20
    register: migration

  - name: See why a container crashed
    kubernetes.core.k8s_log:
      namespace: shop
      label_selectors: [app=web]
      container: server
      previous: true
returns:
  log: {description: The log., returned: success, type: str}
  log_lines:
    description: RV(log) split at each newline, so the last item is usually empty.
    returned: success
    type: list
