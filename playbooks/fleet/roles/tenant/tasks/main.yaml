- name: Create the namespace
  kubernetes.core.k8s:
    definition:
      apiVersion: v1
      kind: Namespace
      metadata:
        name: "{{ tenant_namespace }}"
        labels:
          stage: "{{ inventory_hostname }}"

- name: Limit the number of pods
  kubernetes.core.k8s:
    namespace: "{{ tenant_namespace }}"
    definition:
      apiVersion: v1
      kind: ResourceQuota
      metadata:
        name: pods
      spec:
        hard:
          pods: "{{ tenant_pod_limit | string }}"
