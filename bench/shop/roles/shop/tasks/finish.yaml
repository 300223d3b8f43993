- name: Scheduled jobs
  kubernetes.core.k8s:
    definition: "{{ lookup('template', 'cronjob.yaml.j2') | from_yaml }}"
  loop: "{{ shop.jobs }}"
  loop_control: {label: "{{ item.name }}"}

- name: List the Services
  kubernetes.core.k8s_info:
    kind: Service
    namespace: "{{ shop_namespace }}"
    label_selectors: [app.kubernetes.io/part-of=shop]
  register: services

- name: Report
  debug:
    msg: "{{ services.resources | map(attribute='metadata.name') | sort | join(', ') }} at {{ generations | to_json }}"
