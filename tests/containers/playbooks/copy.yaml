- hosts: localhost
  gather_facts: false
  module_defaults:
    kubernetes.core.k8s_cp: {namespace: "{{ namespace_name }}", pod: box, container: a}
    kubernetes.core.k8s_exec: {namespace: "{{ namespace_name }}", pod: box}
  tasks:
    - ansible.builtin.import_tasks: tasks/pod.yaml

    - name: Make files
      ansible.builtin.shell: mkdir -p site/css in && echo home > site/index && echo a > site/css/a && chmod 750 site/index
      args: {chdir: "{{ scratch }}"}

    - name: Copy a folder under a new name
      kubernetes.core.k8s_cp: {local_path: "{{ scratch }}/site", remote_path: /srv/www}

    - name: Copy a folder into an existing one
      kubernetes.core.k8s_cp: {local_path: "{{ scratch }}/site", remote_path: /srv}

    - name: Copy a file into a folder
      kubernetes.core.k8s_cp: {local_path: "{{ scratch }}/site/index", remote_path: /srv}

    - name: Write content
      kubernetes.core.k8s_cp: {content: text, remote_path: /srv/note}

    - name: Write the same content again
      kubernetes.core.k8s_cp: {content: text, remote_path: /srv/note}

    - name: List what arrived in the pod
      kubernetes.core.k8s_exec: {command: "sh -c 'find /srv | sort | xargs stat -c \"%n %a %u\"'"}

    - name: Fetch a folder into an existing one
      kubernetes.core.k8s_cp: {state: from_pod, remote_path: /srv/www, local_path: "{{ scratch }}/in"}

    - name: Fetch a file
      kubernetes.core.k8s_cp: {state: from_pod, remote_path: /srv/note, local_path: "{{ scratch }}/in/saved"}

    - name: List what arrived here
      ansible.builtin.shell: find in -printf '%p %m\n' | sort && grep -r . in | sort
      args: {chdir: "{{ scratch }}"}

    - name: Fetch what is not there
      kubernetes.core.k8s_cp: {state: from_pod, remote_path: /absent, local_path: "{{ scratch }}/x"}
      ignore_errors: true

    - name: Write content over a folder
      kubernetes.core.k8s_cp: {content: text, remote_path: /srv}
      ignore_errors: true
