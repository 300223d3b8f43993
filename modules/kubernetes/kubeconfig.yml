module: kubeconfig
short_description: Edit a kubeconfig file
description:
  - Adds, changes and removes the clusters, users and contexts of a kubeconfig. It contacts no cluster.
  - An entry has the kubeconfig's own shape, and is matched by its C(name).
  - Its C(behavior) is V(merge), the default, which keeps the keys that are not given; V(replace); V(keep), which leaves
    an entry that exists as it is; or V(remove).
  - The file is written only when its data would differ, and then loses its comments. A new file has the mode 0600.
author: The runbook authors
attributes: {check_mode: {support: full}, diff_mode: {support: full}}
options:
  path:
    description: The file to start from. It need not exist.
    type: str
    required: true
  dest:
    description: The file to write. The default is O(path).
    type: str
  clusters:
    description: Entries with C(name), C(cluster) and C(behavior).
    type: list
    elements: dict
    default: []
  users:
    description: Entries with C(name), C(user) and C(behavior). Their credentials are masked in all output.
    type: list
    elements: dict
    default: []
  contexts:
    description: Entries with C(name), C(context) and C(behavior).
    type: list
    elements: dict
    default: []
  preferences:
    description: Replaces the file's preferences, unless it is empty.
    type: dict
    default: {}
  current_context:
    description: The name of the context to make current.
    type: str
examples: |
  - name: Add the staging cluster
    kubernetes.core.kubeconfig:
      path: ~/.kube/config
      clusters:
        - name: staging
          cluster: {server: "https://staging.example.com:6443"}
      users:
        - name: deployer
          user: {token: "{{ staging_token }}"}
      contexts:
        - name: staging
          context: {cluster: staging, user: deployer}
      current_context: staging
returns:
  kubeconfig:
    description: The file's data after the task. Its credentials are masked in output, and intact when registered.
    returned: success
    type: dict
  dest:
    description: The path of the file.
    returned: success
    type: str
