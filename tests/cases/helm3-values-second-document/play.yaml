# A values file with two documents gives the chart what the installed helm gives it; Helm 3 reads only the first.
- hosts: localhost
  gather_facts: false
  tasks:
    - set_fact:
        ns: "case-{{ 99999999 | random }}"
    - kubernetes.core.k8s: {kind: Namespace, name: "{{ ns }}"}
    - block:
        - kubernetes.core.helm: {name: app, namespace: "{{ ns }}", chart_ref: "{{ playbook_dir }}/chart", values_files: ["{{ playbook_dir }}/two.yaml"]}
        - command: helm template app {{ playbook_dir }}/chart -f {{ playbook_dir }}/two.yaml
          register: own
        - kubernetes.core.k8s_info: {kind: ConfigMap, name: app, namespace: "{{ ns }}"}
          register: live
        - assert:
            that: live.resources[0].data == (own.stdout | from_yaml).data
            fail_msg: "deployed {{ live.resources[0].data }}, helm renders {{ (own.stdout | from_yaml).data }}"
      always:
        - kubernetes.core.k8s: {kind: Namespace, name: "{{ ns }}", state: absent}
