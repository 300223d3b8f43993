- hosts: localhost
  gather_facts: false
  module_defaults:
    kubernetes.core.k8s_exec: {namespace: "{{ namespace_name }}", pod: box}
    kubernetes.core.k8s_log: {namespace: "{{ namespace_name }}"}
  tasks:
    - ansible.builtin.import_tasks: tasks/pod.yaml

    - name: Run a command
      kubernetes.core.k8s_exec: {command: "sh -c 'echo out; echo; echo err >&2'"}

    - name: Run a command that fails
      kubernetes.core.k8s_exec: {container: b, command: "sh -c 'printf last; exit 3'"}
      ignore_errors: true

    - name: Leave a quote open
      kubernetes.core.k8s_exec: {command: "echo 'a"}
      ignore_errors: true

    - name: Read the tail of a log
      kubernetes.core.k8s_log: {name: box, container: a, tail_lines: 1}

    - name: Read every container of a pod picked by label
      kubernetes.core.k8s_log: {label_selectors: ["side={{ namespace_name }}"], all_containers: true}

    - name: Name no container
      kubernetes.core.k8s_log: {name: box}
      ignore_errors: true

    - name: Name a pod that does not exist
      kubernetes.core.k8s_log: {name: gone}
      ignore_errors: true

    - name: Match no pod
      kubernetes.core.k8s_log: {label_selectors: [side=none]}
      ignore_errors: true
