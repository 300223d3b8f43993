module: k8s_status
short_description: Set the status of a Kubernetes object
description:
  - Writes to the status subresource of an object that exists, as an operator does for its custom resource.
  - Fields and conditions that the task does not name stay, unless O(replace) is set.
author: The runbook authors
extends_documentation_fragment: [k8s_auth]
attributes: {check_mode: {support: full}, diff_mode: {support: full}}
options:
  api_version:
    description: The API version, such as V(example.com/v1).
    type: str
    default: v1
    aliases: [api, version]
  kind:
    description: The kind. It must have a status subresource.
    type: str
    required: true
  name:
    description: The name of the object.
    type: str
    required: true
  namespace:
    description: The namespace of the object.
    type: str
  status:
    description: The fields to set. A null removes one. Nothing is written if the status already holds them all.
    type: dict
    default: {}
  conditions:
    description:
      - Conditions to set, each in the place of the one of its type. O(status) may then have none.
      - One that differs only in C(lastTransitionTime) is left as it is.
    type: list
    elements: dict
    default: []
    suboptions:
      type:
        description: The type, such as V(Available).
        type: str
        required: true
      status:
        description: Whether the condition holds.
        type: str
        required: true
        choices: ["True", "False", "Unknown"]
      reason:
        description: Why, as one CamelCase word of letters.
        type: str
      message:
        description: Why, for people.
        type: str
      lastHeartbeatTime:
        description: When it was last checked, as an RFC 3339 time.
        type: str
      lastTransitionTime:
        description: When it last changed, as an RFC 3339 time. It has no default.
        type: str
  replace:
    description: Replace the whole status, in place of merging into it.
    type: bool
    default: false
    aliases: [force]
  replace_lists:
    description: Count a list as different unless it is equal. By default it is enough that the live list has the given items.
    type: bool
    default: false
examples: |
  - name: Report the shop as available
    operator_sdk.util.k8s_status:
      api_version: example.com/v1
      kind: Shop
      namespace: shop
      name: main
      status: {url: "https://shop.example.com"}
      conditions:
        - {type: Available, status: "True", reason: Deployed}
returns:
  result:
    description: The object after the task.
    returned: success
    type: dict
  reason:
    description: The HTTP phrase of the server's refusal.
    returned: when the server refused
    type: str
