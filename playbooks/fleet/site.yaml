# One playbook for a fleet: each host of the inventory is a kube context. A second run changes nothing.
#   cd playbooks/fleet && runbook play site.yaml
- name: Deploy the shop to every cluster
  hosts: clusters
  gather_facts: false
  module_defaults:
    group/kubernetes.core.k8s:
      context: "{{ kube_context }}"
  roles:
    - role: shop
      tags: shop
  post_tasks:
    - name: Read the Deployment back
      kubernetes.core.k8s_info:
        api_version: apps/v1
        kind: Deployment
        namespace: "{{ tenant_namespace }}"
        name: shop
      register: deployed

- name: Report
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Show what runs where
      debug:
        msg: "{{ hostvars[item].deployed.resources[0].status.readyReplicas | default(0) }} ready in {{ item }}"
      loop: "{{ groups.clusters }}"
      when: hostvars[item].deployed.resources | default([]) | length > 0
