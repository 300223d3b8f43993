- name: Settings of {{ component_key }}
  set_fact:
    component: "{{ shop.component | combine(shop.components[component_key], recursive=True) }}"

- name: Look for the Deployment of {{ component_key }}
  kubernetes.core.k8s_info:
    api_version: apps/v1
    kind: Deployment
    namespace: "{{ shop_namespace }}"
    name: "{{ component_name }}"
  register: running

- name: Keep the number of replicas that it has
  set_fact:
    replicas: "{{ running.resources | map(attribute='spec.replicas') | first | default(component.replicas) }}"

- name: Refuse a downgrade
  fail:
    msg: "{{ component_name }} is newer than {{ shop.version }}"
  when:
    - running.resources | length > 0
    - running.resources[0].metadata.labels['app.kubernetes.io/version'] is version(shop.version, '>')

- name: Account of {{ component_key }}
  kubernetes.core.k8s:
    definition: "{{ lookup('template', item ~ '.yaml.j2') | from_yaml }}"
  loop: [serviceaccount, rolebinding]

- name: Render the configuration
  set_fact:
    config_map: "{{ lookup('template', 'configmap.yaml.j2') | from_yaml }}"

- name: ConfigMap of {{ component_key }}
  kubernetes.core.k8s:
    definition: "{{ config_map }}"

- name: Deployment of {{ component_key }}
  kubernetes.core.k8s:
    apply: true
    definition: "{{ lookup('template', 'deployment.yaml.j2') }}"
  register: deployed

- name: Service of {{ component_key }}
  kubernetes.core.k8s:
    definition: "{{ lookup('template', 'service.yaml.j2') | from_yaml }}"

- name: Disruption budget of {{ component_key }}
  kubernetes.core.k8s:
    template: budget.yaml.j2

- name: Network policy of {{ component_key }}
  kubernetes.core.k8s:
    definition: "{{ lookup('template', 'networkpolicy.yaml.j2') | from_yaml }}"
  when: component.callers | length > 0

- name: Ingress of {{ component_key }}
  kubernetes.core.k8s:
    state: "{{ 'present' if component.public else 'absent' }}"
    definition: "{{ lookup('template', 'ingress.yaml.j2') | from_yaml }}"

- name: Note what was deployed
  set_fact:
    generations: "{{ generations | default({}) | combine({component_key: deployed.result.metadata.generation}) }}"
