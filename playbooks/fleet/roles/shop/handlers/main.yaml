- name: Wait for the rollout
  kubernetes.core.k8s_info:
    api_version: apps/v1
    kind: Deployment
    namespace: "{{ tenant_namespace }}"
    name: shop
    wait: true
