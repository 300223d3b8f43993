- name: Keep the page
  kubernetes.core.k8s:
    definition:
      apiVersion: v1
      kind: ConfigMap
      metadata: "{{ ansible_operator_meta }}"
      data:
        index.html: "<p>{{ page_text | escape }}</p>"

- name: Serve it
  kubernetes.core.k8s:
    template: server.yaml.j2

- name: Tell where it is
  operator_sdk.util.k8s_status:
    api_version: example.com/v1
    kind: Website
    name: "{{ ansible_operator_meta.name }}"
    namespace: "{{ ansible_operator_meta.namespace }}"
    status:
      url: "http://{{ ansible_operator_meta.name }}.{{ ansible_operator_meta.namespace }}.svc"
