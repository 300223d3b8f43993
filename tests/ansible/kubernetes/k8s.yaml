- name: The ways to write an object
  hosts: localhost
  gather_facts: false
  module_defaults:
    kubernetes.core.k8s: {namespace: "{{ namespace_name }}"}
  vars:
    service:
      kind: Service
      metadata: {name: web}
      spec: {clusterIP: None, selector: {app: web}, ports: [{name: http, port: 80}]}
  tasks:
    - name: Create
      kubernetes.core.k8s:
        definition: {kind: ConfigMap, metadata: {name: a}, data: {colour: red, size: "1"}}
        wait: true
      diff: true

    - name: Preview a patch, naming the kind by its plural
      kubernetes.core.k8s:
        kind: configmaps
        name: a
        state: patched
        definition: {data: {colour: green}}
        hidden_fields: [metadata.managedFields]
      check_mode: true
      diff: true

    - name: Patch, and remove a key with null
      kubernetes.core.k8s: {kind: ConfigMap, name: a, definition: {data: {colour: blue, size: null}}}
      diff: true

    - name: Replace, with hidden fields
      kubernetes.core.k8s:
        force: true
        definition: {kind: ConfigMap, metadata: {name: a, annotations: {a.b/c: d}}, data: {shape: round, size: "2"}}
        hidden_fields: [data.size, "metadata.annotations[a.b/c]"]
      diff: true

    - name: Patch what is missing
      kubernetes.core.k8s: {kind: ConfigMap, name: missing, state: patched}
      register: missing

    - name: Apply several, one of them from text
      kubernetes.core.k8s:
        apply: true
        definition:
          - "{{ service }}"
          - |
            kind: ConfigMap
            metadata: {name: a}
            data: {greeting: grüß}
            ---
            kind: PodTemplate
            metadata: {name: spare}
            template: {spec: {containers: [{name: main, image: busybox}]}}

    - name: Add a port by hand
      kubernetes.core.k8s:
        definition: {kind: Service, metadata: {name: web}, spec: {ports: [{name: metrics, port: 9090}]}}

    - name: Apply other ports, and drop a key
      kubernetes.core.k8s:
        apply: true
        definition:
          - "{{ service | combine({'spec': {'ports': [{'name': 'http', 'port': 81}]}}, recursive=true) }}"
          - {kind: ConfigMap, metadata: {name: a}, data: {other: value}}

    - name: Apply on the server
      kubernetes.core.k8s:
        apply: true
        server_side_apply: {field_manager: first}
        definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: owned}, data: {key: one}}

    - name: Share the fields with a second manager
      kubernetes.core.k8s:
        apply: true
        server_side_apply: {field_manager: second}
        definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: owned}, data: {key: one}}

    - name: Refused, for a conflict
      kubernetes.core.k8s:
        apply: true
        server_side_apply: {field_manager: first}
        definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: owned}, data: {key: two}}
      ignore_errors: true
      register: conflict

    - name: Render templates, and hash the names
      kubernetes.core.k8s:
        append_hash: true
        template:
          - settings.yaml.j2
          - {path: brackets.yaml.j2, variable_start_string: "[[", variable_end_string: "]]"}
      vars: {colour: teal}

    - name: Fetch a manifest, and filter it
      kubernetes.core.k8s:
        src: "{{ http_url }}/files/labelled.yaml"
        label_selectors: ["tier notin (data, cache)", "!canary"]

    - name: Read the same manifest from a file
      kubernetes.core.k8s: {src: labelled.yaml}

    - name: Generate a name
      kubernetes.core.k8s: {kind: ConfigMap, generate_name: run-}

    - name: Go on after errors
      kubernetes.core.k8s:
        continue_on_error: true
        definition:
          - {kind: Unheard, metadata: {name: a}}
          - {kind: ConfigMap, metadata: {name: after}, surplus: true}

    - name: Stop at an error
      kubernetes.core.k8s:
        definition:
          - {kind: ConfigMap, metadata: {name: before}}
          - {kind: ConfigMap, metadata: {name: Invalid}}
          - {kind: ConfigMap, metadata: {name: never}}
      ignore_errors: true
      register: stopped

    - name: Leave out the namespace
      kubernetes.core.k8s: {kind: ConfigMap, name: a, namespace: ""}
      ignore_errors: true

    - name: Ask for a review
      kubernetes.core.k8s:
        definition:
          apiVersion: authorization.k8s.io/v1
          kind: SelfSubjectAccessReview
          spec: {resourceAttributes: {verb: get, resource: pods}}

    - name: Preview a delete
      kubernetes.core.k8s: {kind: ConfigMap, name: a, state: absent, delete_options: {propagationPolicy: Background}}
      check_mode: true

    - name: Delete what exists and what does not
      kubernetes.core.k8s:
        state: absent
        wait: true
        definition: [{kind: ConfigMap, metadata: {name: a}}, {kind: ConfigMap, metadata: {name: never}}]

    - name: Delete by selector
      kubernetes.core.k8s: {kind: ConfigMap, state: absent, label_selectors: [tier=web]}

    - name: Delete all of a kind
      kubernetes.core.k8s: {kind: PodTemplate, state: absent, delete_all: true}

    - name: Delete all of no kind
      kubernetes.core.k8s: {state: absent, delete_all: true}
      ignore_errors: true

    - name: Give the kind of a list as an option
      kubernetes.core.k8s: {kind: ConfigMapList, definition: {items: [{metadata: {name: listed}}]}}

    - name: Give a list with no items
      kubernetes.core.k8s: {definition: {kind: List}}

    - name: The phrases that playbooks look for are there
      ansible.builtin.assert:
        that:
          - "missing.warnings == [\"resource 'kind=ConfigMap,name=missing' was not found but will not be created as 'state' parameter has been set to 'patched'\"]"
          - "conflict.msg is search('^Failed to apply object: .*Apply failed with 1 conflict')"
          - "stopped.msg is search('^Failed to create object: .*is invalid: metadata.name')"
