- hosts: localhost
  gather_facts: false
  module_defaults:
    kubernetes.core.k8s_drain: {name: node-1, pod_selectors: ["side={{ namespace_name }}"]}
    kubernetes.core.k8s_taint: {name: node-1}
  tasks:
    - ansible.builtin.import_tasks: tasks/pod.yaml

    - name: Drain a pod that nothing would recreate
      kubernetes.core.k8s_drain:
      ignore_errors: true

    - name: Drain by force
      kubernetes.core.k8s_drain:
        delete_options: {force: true, wait_timeout: 60, wait_sleep: 1}

    - name: Cordon again
      kubernetes.core.k8s_drain: {state: cordon}

    - name: Uncordon
      kubernetes.core.k8s_drain: {state: uncordon}

    - name: Preview a taint
      kubernetes.core.k8s_taint: {taints: [{key: a, effect: NoSchedule}]}
      check_mode: true

    - name: Taint the node
      kubernetes.core.k8s_taint: {taints: [{key: a, effect: NoSchedule}, {key: b, value: x, effect: PreferNoSchedule}]}

    - name: Taint it again
      kubernetes.core.k8s_taint: {taints: [{key: a, effect: NoSchedule}]}

    - name: Remove the taints
      kubernetes.core.k8s_taint: {state: absent, taints: [{key: a}, {key: b, effect: PreferNoSchedule}]}

    - name: Name a node that does not exist
      kubernetes.core.k8s_taint: {name: gone, taints: [{key: a, effect: NoSchedule}]}
      ignore_errors: true
