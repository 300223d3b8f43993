options:
  wait:
    description:
      - Wait until the objects are ready, or meet O(wait_condition).
      - A workload is ready when its rollout is complete, and a Job when it has succeeded.
    type: bool
    default: false
  wait_sleep:
    description: Seconds between looks, for a user who may not watch. Otherwise a change is seen as it happens.
    type: int
    default: 5
  wait_timeout:
    description: Seconds after which the wait fails.
    type: int
    default: 120
  wait_condition:
    description:
      - An entry of C(status.conditions) to wait for, in place of readiness. It needs O(wait).
      - An object whose kind cannot report it, such as a manifest's ServiceAccount, is awaited as usual.
    type: dict
    suboptions:
      type:
        description: The type of the condition, such as V(Available). Without it the task waits for readiness.
        type: str
      status:
        description: The status that the condition must have.
        type: str
        default: "True"
        choices: ["True", "False", "Unknown"]
      reason:
        description: The reason that the condition must give.
        type: str
