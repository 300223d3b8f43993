module: k8s_json_patch
short_description: Apply a JSON patch to a Kubernetes object
description:
  - Applies RFC 6902 operations to an object that exists. The task is changed only if they change it.
  - An operation such as adding to the end of a list changes the object on every run.
author: The runbook authors
extends_documentation_fragment: [k8s_auth, k8s_wait]
attributes: {check_mode: {support: full}, diff_mode: {support: full}}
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
    description: The name of the object.
    type: str
    required: true
  namespace:
    description: The namespace of the object.
    type: str
  patch:
    description: The operations, each with C(op), C(path), and C(value) or C(from).
    type: list
    elements: dict
    required: true
  hidden_fields:
    description: Fields to leave out of the result and the diff. A key with dots goes in brackets. A change to them alone is written, and the task is not changed.
    type: list
    elements: str
    default: []
examples: |
  - name: Change the image of the first container
    kubernetes.core.k8s_json_patch:
      kind: Deployment
      namespace: shop
      name: web
      patch:
        - {op: replace, path: /spec/template/spec/containers/0/image, value: "shop/web:2"}
      wait: true
returns:
  result:
    description: The object after the patch.
    returned: success
    type: dict
  duration:
    description: The seconds that the wait took.
    returned: with O(wait), outside check mode
    type: int
  status:
    description: The HTTP status of the server's refusal.
    returned: when the server refused
    type: int
  error:
    description: The same as RV(status).
    returned: when the server refused
    type: int
  reason:
    description: The HTTP phrase of the server's refusal.
    returned: when the server refused
    type: str
