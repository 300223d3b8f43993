options:
  wait_for:
    description:
      - Fields to wait for, in place of readiness. It turns O(wait) on, and O(wait_condition) must hold too.
      - A path, such as V(status.loadBalancer.ingress[0].ip), waits until that field exists and is not empty.
      - A dict has the path in C(field). It may add the C(value) to wait for, and the C(kind) of the objects that it is for.
      - In a list of these, all must hold. Ansible has no such option.
    type: raw
