module: k8s_service
short_description: Create, update or delete a Service
description:
  - A shorthand for M(k8s) on one Service.
  - The options are laid over the definition, if there is one. What neither gives is left as it is.
author: The runbook authors
extends_documentation_fragment: [k8s_auth, k8s_resource, k8s_state]
attributes: {check_mode: {support: full}, diff_mode: {support: full}}
options:
  name:
    description: The name of the Service.
    type: str
    required: true
  namespace:
    description: The namespace of the Service.
    type: str
    required: true
  type:
    description: How the Service is exposed.
    type: str
    choices: [NodePort, ClusterIP, LoadBalancer, ExternalName]
  ports:
    description: The entries of C(spec.ports).
    type: list
    elements: dict
  selector:
    description: The labels of the pods behind the Service.
    type: dict
  apply:
    description: Also remove the fields that the previous definition had and this one lacks, as C(kubectl apply) does.
    type: bool
    default: false
  merge_type:
    description:
      - The kinds of patch to try, in order. By default a strategic merge is tried, and then a JSON merge.
      - V(json) cannot patch with a definition, so it is passed over in a list and refused alone.
    type: list
    elements: str
    choices: [json, merge, strategic-merge]
examples: |
  - name: Expose the web pods
    kubernetes.core.k8s_service:
      namespace: shop
      name: web
      selector: {app: web}
      ports: [{port: 80, targetPort: 8080}]
returns:
  result:
    description: The Service after the task, or the server's reply to a delete; empty when there is none.
    returned: success
    type: dict
  method:
    description: V(create), V(update), V(apply), V(replace) or V(delete).
    returned: success
    type: str
  reason:
    description: The HTTP phrase of the server's refusal.
    returned: when the server refused
    type: str
