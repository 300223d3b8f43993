# Installs Harbor from its chart repository:
#   runbook play playbooks/harbor.yaml -e harbor_admin_password=...
- name: Install Harbor
  hosts: localhost
  gather_facts: false
  vars:
    harbor_repo_url: https://helm.goharbor.io
    harbor_chart: harbor
    harbor_namespace: harbor
    harbor_url: https://harbor.example.com
    # Harbor's own first password. Give another, and change it after the first login.
    harbor_admin_password: Harbor12345
  tasks:
    - name: Install the chart
      kubernetes.core.helm:
        name: harbor
        namespace: "{{ harbor_namespace }}"
        create_namespace: true
        chart_repo_url: "{{ harbor_repo_url }}"
        chart_ref: "{{ harbor_chart }}"
        # Without a version, each run looks for the newest chart.
        chart_version: "{{ harbor_version | default(omit) }}"
        values:
          externalURL: "{{ harbor_url }}"
          harborAdminPassword: "{{ harbor_admin_password }}"
          expose:
            type: clusterIP
            tls:
              auto:
                commonName: "{{ harbor_url | urlsplit('hostname') }}"
          persistence:
            resourcePolicy: keep
        wait: true
        timeout: 10m
        upgrade_crds: true
      register: harbor

    - name: Show the workloads
      ansible.builtin.debug:
        var: harbor.workloads
