module: k8s_taint
short_description: Add or remove the taints of a node
description:
  - A taint is known by its key and effect. Taints that the task does not name stay, unless O(replace) is set.
author: The runbook authors
extends_documentation_fragment: [k8s_auth]
attributes:
  check_mode: {support: full}
  diff_mode: {support: full}
options:
  name:
    description: The name of the node.
    type: str
    required: true
  state:
    description: Whether the node should have these taints.
    type: str
    default: present
    choices: [present, absent]
  replace:
    description: With O(state=present), remove all other taints but the cluster's own, under C(node.kubernetes.io/).
    type: bool
    default: false
  taints:
    description: The taints.
    type: list
    elements: dict
    required: true
    suboptions:
      key:
        description: The key, which every taint needs.
        type: str
      value:
        description: The value. It plays no part in a removal.
        type: str
      effect:
        description: What happens to pods that do not tolerate it. A removal without it covers every effect.
        type: str
        choices: [NoSchedule, NoExecute, PreferNoSchedule]
      timeAdded:
        description: The time to record if the taint has to be added, as when taints that were read are put back.
        type: str
        aliases: [time_added]
examples: |
  - name: Reserve a node for GPU work
    kubernetes.core.k8s_taint:
      name: worker-1
      taints:
        - {key: dedicated, value: gpu, effect: NoSchedule}

  - name: Release it
    kubernetes.core.k8s_taint:
      name: worker-1
      state: absent
      taints:
        - key: dedicated
returns:
  result:
    description: The node, with its field names in snake_case. Empty after a removal, and for a change in check mode.
    returned: success
    type: dict
