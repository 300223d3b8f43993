module: k8s_drain
short_description: Drain, cordon or uncordon a node
description:
  - Cordoning keeps new pods off a node. Draining also evicts the pods that are on it.
  - A drain is refused, and the node left as it was, if it would lose a pod or data that O(delete_options) does not
    give up. Mirror pods always stay, and finished pods always go.
  - An eviction that a disruption budget forbids fails the task, and the node stays cordoned. Use C(until) to try again.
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
    description: What to do.
    type: str
    default: drain
    choices: [cordon, drain, uncordon]
  pod_selectors:
    description: Drain only the pods that match all of these label selectors.
    type: list
    elements: str
    aliases: [label_selectors]
  delete_options:
    description: How a drain treats pods.
    type: dict
    default: {}
    suboptions:
      force:
        description: Also remove pods that have no owner to recreate them.
        type: bool
        default: false
      ignore_daemonsets:
        description: Go ahead although DaemonSet pods are on the node. They stay.
        type: bool
        default: false
      delete_emptydir_data:
        description: Also remove pods with an C(emptyDir) volume, whose data is lost.
        type: bool
        default: false
      disable_eviction:
        description: Delete pods instead of evicting them, which ignores disruption budgets.
        type: bool
        default: false
      terminate_grace_period:
        description: Seconds that a pod gets to stop, in place of its own grace period.
        type: int
      wait_timeout:
        description:
          - Seconds to wait for the pods to be gone; V(0) means no limit. Without it the task does not wait.
          - When the time is up, the task warns and does not fail.
        type: int
      wait_sleep:
        description: Seconds between looks at the pods, for a user who may not watch them.
        type: int
        default: 5
examples: |
  - name: Empty a node before its upgrade
    kubernetes.core.k8s_drain:
      name: worker-1
      delete_options:
        ignore_daemonsets: true
        delete_emptydir_data: true
        wait_timeout: 300

  - name: Let pods back on
    kubernetes.core.k8s_drain:
      name: worker-1
      state: uncordon
returns:
  result: {description: How the node is marked and how many pods were removed., returned: success, type: str}
