# The helm options that kubernetes.core gained after 6.3.0 are accepted. It needs Helm 4.
- hosts: localhost
  gather_facts: false
  tasks:
    - set_fact:
        ns: "case-{{ 99999999 | random }}"
    - kubernetes.core.k8s: {kind: Namespace, name: "{{ ns }}"}
    - block:
        - kubernetes.core.helm: {name: app, namespace: "{{ ns }}", chart_ref: "{{ playbook_dir }}/chart", server_side: "true", force_conflicts: true}
        - kubernetes.core.helm: {name: app, namespace: "{{ ns }}", chart_ref: "{{ playbook_dir }}/chart", values: {a: two}, wait: true, wait_for_jobs: true}
        - kubernetes.core.helm: {name: app, namespace: "{{ ns }}", chart_ref: "{{ playbook_dir }}/chart", values: {a: three}, cleanup_on_fail: true}
      always:
        - kubernetes.core.k8s: {kind: Namespace, name: "{{ ns }}", state: absent}
