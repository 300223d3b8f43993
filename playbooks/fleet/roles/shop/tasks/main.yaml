- name: Store the database password
  kubernetes.core.k8s:
    namespace: "{{ tenant_namespace }}"
    definition:
      apiVersion: v1
      kind: Secret
      metadata:
        name: shop-database
      stringData:
        password: "{{ shop_database_password }}"

- name: Apply the settings and the workload
  kubernetes.core.k8s:
    namespace: "{{ tenant_namespace }}"
    template: "{{ item }}.yaml.j2"
  loop: [settings, workload]
  notify: Wait for the rollout
