- name: Ask the cluster for its API groups
  set_fact:
    api_groups: "{{ lookup('kubernetes.core.k8s', cluster_info='api_groups') }}"

- include_tasks: cleanup.yaml
  when: finalizer_run | bool

- include_tasks: install.yaml
  when: not finalizer_run | bool
