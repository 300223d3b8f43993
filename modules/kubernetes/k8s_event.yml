module: k8s_event
short_description: Record a Kubernetes Event
description:
  - Creates an Event, or updates the one of this name. Its count rises while the reason stays the same, so every run is a change.
author: The runbook authors
extends_documentation_fragment: [k8s_auth]
attributes: {check_mode: {support: full}, diff_mode: {support: full}}
options:
  state:
    description: With V(absent) the Event is deleted.
    type: str
    default: present
    choices: [present, absent]
  name:
    description: The name of the Event.
    type: str
    required: true
  namespace:
    description: The namespace of the Event, which must be that of the object it is about.
    type: str
    required: true
  merge_type:
    description: The kinds of patch to try on an Event that exists, in order.
    type: list
    elements: str
    choices: [merge, strategic-merge]
  message:
    description: What happened, for people.
    type: str
    required: true
  reason:
    description: What happened, as one CamelCase word.
    type: str
    required: true
  type:
    description: Whether it is routine.
    type: str
    choices: [Normal, Warning]
  source:
    description: Who reports it, as C(component) and C(host).
    type: dict
  reportingComponent:
    description: The name of the controller that reports it.
    type: str
  involvedObject:
    description: The object that it is about, as C(apiVersion), C(kind), C(name) and C(namespace). Its UID is looked up.
    type: dict
  appendTimestamp:
    description: Add the time to the name, so that each run makes a new Event.
    type: bool
    default: false
examples: |
  - name: Tell of a finished backup
    operator_sdk.util.k8s_event:
      namespace: shop
      name: main-backup
      reason: BackupDone
      message: The nightly backup is complete
      type: Normal
      involvedObject: {apiVersion: example.com/v1, kind: Shop, name: main, namespace: shop}
returns:
  result:
    description: The Event after the task, or the server's reply to a delete.
    returned: success
    type: dict
  method:
    description: V(create), V(update) or V(delete).
    returned: success
    type: str
  reason:
    description: The HTTP phrase of the server's refusal.
    returned: when the server refused
    type: str
