- name: Namespace
  kubernetes.core.k8s:
    definition:
      apiVersion: v1
      kind: Namespace
      metadata: {name: "{{ shop_namespace }}", labels: "{{ shop_labels }}"}

- name: Look for the database password
  kubernetes.core.k8s_info: {kind: Secret, namespace: "{{ shop_namespace }}", name: "{{ shop.name }}-database"}
  register: database_secret
  no_log: true

- name: Keep the password, or make one
  set_fact:
    database_password: >-
      {{ database_secret.resources[0].data.password | b64decode if database_secret.resources
         else lookup('password', '/dev/null length=24 chars=ascii_letters') }}
  no_log: true

- name: Database Secret
  kubernetes.core.k8s:
    definition: "{{ lookup('template', 'secret.yaml.j2') | from_yaml }}"
  no_log: true

- name: Roles
  kubernetes.core.k8s:
    definition:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: {name: "{{ shop.name }}-{{ item.key }}", namespace: "{{ shop_namespace }}", labels: "{{ shop_labels }}"}
      rules: "{{ item.value }}"
  loop: "{{ shop.rules | dict2items }}"
  loop_control: {label: "{{ item.key }}"}
