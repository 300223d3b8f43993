clusters:
  vars:
    ansible_connection: local
    kube_context: "{{ inventory_hostname }}"
  hosts:
    staging:
    production:
