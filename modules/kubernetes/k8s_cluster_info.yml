module: k8s_cluster_info
short_description: Describe a cluster and the APIs that it serves
description:
  - Gives the cluster's version, its kinds and how it was reached. An API that is down is left out, with a warning.
author: The runbook authors
extends_documentation_fragment: [k8s_auth]
attributes: {check_mode: {support: full}, diff_mode: {support: none}}
options:
  invalidate_cache:
    description: Ask the cluster again, in place of using what this run has already learnt of its APIs.
    type: bool
    default: true
examples: |
  - name: Describe the cluster
    kubernetes.core.k8s_cluster_info:
    register: cluster

  - name: Require the Gateway API
    ansible.builtin.assert:
      that: "'gateway.networking.k8s.io/v1' in cluster.apis"
returns:
  apis:
    description:
      - By API version and then by kind, the C(name), C(singular_name), C(short_names) and C(categories) of the kind,
        whether it is C(namespaced), and whether the version is C(preferred).
    returned: success
    type: dict
  connection:
    description:
      - The C(host), C(proxy) and C(verify_ssl) in effect.
      - Also C(cert_file), C(ssl_ca_cert), C(username) and C(password), where the task's options gave them.
    returned: success
    type: dict
  version:
    description: The version of runbook as C(client), and the server's as C(server.kubernetes).
    returned: success
    type: dict
