- name: Keep the password when the forum goes
  k8s:
    definition:
      apiVersion: v1
      kind: Secret
      metadata:
        name: "{{ ansible_operator_meta.name }}-admin"
        namespace: "{{ ansible_operator_meta.namespace }}"
        ownerReferences: null
  no_log: "{{ no_log }}"
  when: not garbage_collect_secrets | bool
