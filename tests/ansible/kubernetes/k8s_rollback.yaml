- hosts: localhost
  gather_facts: false
  module_defaults:
    kubernetes.core.k8s_rollback: {api_version: apps/v1, namespace: "{{ namespace_name }}", name: web}
  vars:
    workloads: |
      {% for kind in ['Deployment', 'DaemonSet'] %}
      ---
      apiVersion: apps/v1
      kind: {{ kind }}
      metadata: {name: web, namespace: {{ namespace_name }}}
      spec:
        {{ 'replicas: 0' if kind == 'Deployment' else '' }}
        selector: {matchLabels: {app: {{ kind }}}}
        template:
          metadata: {labels: {app: {{ kind }}}}
          spec:
            nodeSelector: {nowhere: "true"}
            containers: [{name: main, image: "app:{{ version }}"}]
      {% endfor %}
  tasks:
    - name: Deploy the first version
      kubernetes.core.k8s: {definition: "{{ workloads }}"}
      vars: {version: 1}
      no_log: true

    - name: Roll back with no history
      kubernetes.core.k8s_rollback: {kind: Deployment}

    - name: Let the DaemonSet record its revision
      kubernetes.core.k8s_rollback: {kind: DaemonSet}

    - name: Deploy the second version
      kubernetes.core.k8s: {definition: "{{ workloads }}"}
      vars: {version: 2}
      no_log: true

    - name: Let the status settle, since the results hold it
      ansible.builtin.command: sleep 1

    - name: Roll back the Deployment
      kubernetes.core.k8s_rollback: {kind: Deployment}

    - name: Roll back the DaemonSet
      kubernetes.core.k8s_rollback: {kind: DaemonSet}

    - name: Roll back what does not exist
      kubernetes.core.k8s_rollback: {kind: Deployment, name: gone}
