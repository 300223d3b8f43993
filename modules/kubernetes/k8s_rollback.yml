module: k8s_rollback
short_description: Return a workload to its previous revision
description:
  - Gives a Deployment, DaemonSet or StatefulSet the pod template of the revision before its current one. It does not
    wait for the rollout.
  - The rollback is itself a new revision, so running the task twice returns to where it began.
  - O(kind) and O(namespace) are needed, with O(name) or selectors. A workload with no earlier revision gets a warning.
author: The runbook authors
extends_documentation_fragment: [k8s_auth, k8s_name]
attributes:
  check_mode: {support: full}
  diff_mode: {support: full}
options:
  label_selectors:
    description: Roll back the workloads that match all of these label selectors.
    type: list
    elements: str
    default: []
  field_selectors:
    description: Roll back the workloads that match all of these field selectors.
    type: list
    elements: str
    default: []
examples: |
  - name: Undo a bad release
    kubernetes.core.k8s_rollback:
      api_version: apps/v1
      kind: Deployment
      name: web
      namespace: shop
returns:
  rollback_info:
    description: One item for each workload.
    returned: success
    type: complex
    contains:
      changed: {description: Whether it was rolled back., returned: always, type: bool}
      method: {description: V(patch)., returned: when it has an earlier revision, type: str}
      body: {description: The patch., returned: when it has an earlier revision, type: raw}
      resources:
        description: The workload after the rollback; in check mode, as it is now.
        returned: when it has an earlier revision
        type: dict
