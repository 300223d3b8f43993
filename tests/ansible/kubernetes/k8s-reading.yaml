- name: Services, reads and lookups
  hosts: localhost
  gather_facts: false
  module_defaults:
    kubernetes.core.k8s_service: {namespace: "{{ namespace_name }}", name: web}
    kubernetes.core.k8s_info: {namespace: "{{ namespace_name }}"}
  tasks:
    - name: Create a Service
      kubernetes.core.k8s_service: &service
        definition: {metadata: {labels: {app: web}}, spec: {clusterIP: None}}
        selector: {app: web}
        ports: [{name: http, port: 80, targetPort: 8080}]

    - name: The same Service again
      kubernetes.core.k8s_service: *service

    - name: Renumber its port
      kubernetes.core.k8s_service: {selector: {app: web}, ports: [{name: http, port: 81, targetPort: 8080}]}
      diff: true

    - name: Read by short name, with hidden fields
      kubernetes.core.k8s_info: {kind: svc, name: web, hidden_fields: ["spec.ports[0].protocol", metadata.labels.app]}

    - name: List by selectors, and wait
      kubernetes.core.k8s_info:
        kind: Service
        label_selectors: [app = web]
        field_selectors: [metadata.name=web]
        wait: true

    - name: List a kind of another group without its API version
      kubernetes.core.k8s_info: {kind: StatefulSet}

    - name: Wait for what never comes
      kubernetes.core.k8s_info: {kind: ConfigMap, name: missing, wait: true, wait_timeout: 1, wait_sleep: 1}

    - name: Read an unknown kind
      kubernetes.core.k8s_info: {api_version: example.test/v1, kind: Unheard}

    - name: Read as a user with no rights
      kubernetes.core.k8s_info: {kind: Service, impersonate_user: nobody}
      ignore_errors: true

    - name: Look things up
      ansible.builtin.debug:
        msg:
          one: "{{ lookup('kubernetes.core.k8s', kind='Service', namespace=namespace_name, resource_name='web') }}"
          listed: "{{ query('kubernetes.core.k8s', kind='Service', namespace=namespace_name, label_selector='app=web') }}"
          wanted: "{{ lookup('kubernetes.core.k8s', kind='Service', namespace=namespace_name, wantlist=true) | length }}"
          none: "{{ lookup('kubernetes.core.k8s', kind='Service', namespace=namespace_name, resource_name='missing') }}"
          defined: "{{ lookup('kubernetes.core.k8s', resource_definition={'kind': 'Namespace', 'metadata': {'name': 'default'}}).status }}"
          version: "{{ lookup('kubernetes.core.k8s', cluster_info='version') }}"
          groups: "{{ lookup('kubernetes.core.k8s', cluster_info='api_groups')[:3] }}"

    - name: Describe the cluster
      kubernetes.core.k8s_cluster_info:
      register: cluster
      no_log: true

    - name: Show the parts of the description that other tests leave alone
      ansible.builtin.debug:
        msg:
          core: "{{ [cluster.apis.v1.Pod, cluster.apis.v1.Binding, cluster.apis.v1.Node] }}"
          apps: "{{ cluster.apis['apps/v1'] }}"
          older: "{{ cluster.apis['autoscaling/v1'] }}"
          server: "{{ cluster.version.server }}"
          connection: "{{ cluster.connection | combine({'ssl_ca_cert': none}) }}"

    - name: Delete the Service
      kubernetes.core.k8s_service: {state: absent}
