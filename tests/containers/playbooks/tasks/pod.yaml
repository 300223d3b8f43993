- name: Start a pod with two containers
  kubernetes.core.k8s:
    wait: true
    wait_sleep: 1
    definition:
      kind: Pod
      apiVersion: v1
      metadata: {name: box, namespace: "{{ namespace_name }}", labels: {side: "{{ namespace_name }}"}}
      spec:
        nodeName: node-1
        containers:
          - {name: a, image: busybox, command: [sh, -c, "echo one; echo two; trap 'exit 0' TERM; sleep 999 & wait"]}
          - {name: b, image: busybox, command: [sh, -c, "echo three; trap 'exit 0' TERM; sleep 999 & wait"]}
  no_log: true
