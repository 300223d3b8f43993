- name: Waiting, scaling and JSON patches
  hosts: localhost
  gather_facts: false
  module_defaults:
    kubernetes.core.k8s: &deployments {namespace: "{{ namespace_name }}", kind: Deployment, wait_sleep: 1}
    kubernetes.core.k8s_scale: *deployments
    kubernetes.core.k8s_json_patch: *deployments
    kubernetes.core.k8s_info: *deployments
  vars:
    idle:
      metadata: {labels: {app: idle}}
      spec:
        replicas: 0
        selector: {matchLabels: {app: idle}}
        template:
          metadata: {labels: {app: idle}}
          spec:
            nodeSelector: {example.test/nowhere: "true"}
            containers: [{name: main, image: busybox, resources: {requests: {cpu: 0.5, memory: 1024Mi}}}]
  tasks:
    - name: Create, and wait for a condition
      kubernetes.core.k8s:
        definition: ["{{ idle | combine({'metadata': {'name': 'a'}}, recursive=true) }}", "{{ idle }}"]
        name: b
        wait: true
        wait_condition: {type: Progressing, status: True, reason: NewReplicaSetAvailable}
        hidden_fields: [status.conditions]

    - name: Other spellings of quantities are no change
      kubernetes.core.k8s: {name: a, definition: "{{ idle }}", hidden_fields: [status.conditions]}

    - name: Scale to the same number
      kubernetes.core.k8s_scale: {name: a, replicas: 0}

    - name: Scale in check mode
      kubernetes.core.k8s_scale: {name: a, replicas: 2}
      check_mode: true
      diff: true

    - name: Scale by selector, with a precondition that fails
      kubernetes.core.k8s_scale: {label_selectors: [app=idle], replicas: 2, current_replicas: 7}
      register: unmet

    - name: Scale what is missing
      kubernetes.core.k8s_scale: {name: missing, replicas: 1}
      ignore_errors: true
      register: scale_missing

    - name: Scale what cannot be
      kubernetes.core.k8s_scale: {kind: ServiceAccount, name: default, replicas: 1}
      ignore_errors: true

    - name: Time out scaling
      kubernetes.core.k8s_scale: {name: b, replicas: 1, wait_timeout: 1}
      ignore_errors: true
      register: scale_timeout

    - name: Time out waiting
      kubernetes.core.k8s: {name: b, state: patched, wait: true, wait_timeout: 1, hidden_fields: [status.conditions]}
      ignore_errors: true
      register: wait_timeout

    - name: Time out reading
      kubernetes.core.k8s_info: {name: b, wait: true, wait_timeout: 1}
      ignore_errors: true
      register: info_timeout

    - name: Patch, and wait
      kubernetes.core.k8s_json_patch: &patch
        name: a
        patch: [{op: add, path: /metadata/labels/tier, value: web}]
        wait: true
      diff: true

    - name: Patch again
      kubernetes.core.k8s_json_patch: *patch

    - name: Patch a container, and hide a field
      kubernetes.core.k8s_json_patch:
        name: a
        patch: [{op: replace, path: /spec/template/spec/containers/0/image, value: "busybox:3"}]
        hidden_fields: [status]
      check_mode: true
      diff: true

    - name: Refused, for a path that is not there
      kubernetes.core.k8s_json_patch: {name: a, patch: [{op: remove, path: /spec/nothing}]}
      ignore_errors: true

    - name: Refused, for a missing object
      kubernetes.core.k8s_json_patch: {name: missing, patch: [{op: remove, path: /spec}]}
      ignore_errors: true
      register: patch_missing

    - name: The phrases that playbooks look for are there
      ansible.builtin.assert:
        that:
          - unmet.warnings[0] is search('^current replicas 7 does not match with actual 0 for object kind=Deployment name=a ')
          - "scale_missing.msg is search('^Failed to retrieve requested object: .*not found.*NotFound')"
          - scale_timeout.msg is search('^Resource scaling timed out')
          - "wait_timeout.msg is search('^\"Deployment\" \"b\": Timed out waiting on resource')"
          - info_timeout.msg is search('^Failed to gather information about Deployment.s. even after waiting for')
          - "patch_missing.msg is search('^Deployment missing: Failed to retrieve requested object')"
