module: k8s_info
short_description: Read Kubernetes objects
description:
  - Gives one object by name, or all that match some selectors.
  - A server that cannot be reached, or that refuses, fails the task. It is never taken for an empty result.
  - With O(wait), the task waits until something matches and all that match are ready. If nothing has matched by
    O(wait_timeout), it warns and gives no resources, or fails if O(wait_for) is set.
    A Deployment's pod that is being deleted is left out.
author: The runbook authors
extends_documentation_fragment: [k8s_auth, k8s_wait, k8s_wait_for]
attributes: {check_mode: {support: full}, diff_mode: {support: none}}
options:
  api_version:
    description: The API version, such as V(apps/v1). One without a group is sought in every group, the core one first.
    type: str
    default: v1
    aliases: [api, version]
  kind:
    description: The kind, or its plural, singular or short name.
    type: str
    required: true
  name:
    description: The name of one object. With it, the selectors play no part.
    type: str
  namespace:
    description: The namespace to look in. Without it, a list covers them all.
    type: str
  label_selectors:
    description: Label selectors that must all match, such as V(app=web).
    type: list
    elements: str
    default: []
  field_selectors:
    description: Field selectors that must all match, such as V(status.phase=Running).
    type: list
    elements: str
    default: []
  metadata_only:
    description: Give only the C(apiVersion), C(kind) and C(metadata) of each object. Unless the task waits, the server sends no more.
    type: bool
    default: false
  hidden_fields:
    description: Fields to leave out of each object, such as V(metadata.managedFields). A key with dots goes in brackets.
    type: list
    elements: str
examples: |
  - name: Wait for the web pods
    kubernetes.core.k8s_info:
      kind: Pod
      namespace: shop
      label_selectors: [app=web]
      wait: true
    register: pods

  - name: Wait until the claim is bound
    kubernetes.core.k8s_info:
      kind: PersistentVolumeClaim
      namespace: shop
      name: data
      wait_for: {field: status.phase, value: Bound}
returns:
  resources:
    description: The objects.
    returned: success
    type: list
    elements: dict
  api_found:
    description: Whether the cluster serves the kind.
    returned: success
    type: bool
  reason:
    description: The HTTP phrase of the server's refusal, such as V(Forbidden).
    returned: when the server refused
    type: str
