# A namespace, an app, a scale and a Helm release. A second run changes nothing.
- name: Deploy the demo site
  hosts: localhost
  gather_facts: false
  vars:
    site_namespace: runbook-demo
    web_image: nginx:1.27-alpine
    web_replicas: 2
    greeting: Hello from runbook
  tasks:
    - name: Create the namespace
      kubernetes.core.k8s:
        kind: Namespace
        name: "{{ site_namespace }}"

    - name: Deploy the web app
      kubernetes.core.k8s:
        namespace: "{{ site_namespace }}"
        wait: true
        # The Deployment states no replicas: the next task owns that number.
        definition: |
          apiVersion: v1
          kind: ConfigMap
          metadata:
            name: web-pages
          data:
            index.html: <h1>It works</h1>
          ---
          apiVersion: apps/v1
          kind: Deployment
          metadata:
            name: web
          spec:
            selector:
              matchLabels: {app: web}
            template:
              metadata:
                labels: {app: web}
              spec:
                containers:
                  - name: web
                    image: {{ web_image }}
                    ports:
                      - containerPort: 80
                    volumeMounts:
                      - {name: pages, mountPath: /usr/share/nginx/html}
                volumes:
                  - name: pages
                    configMap: {name: web-pages}
          ---
          apiVersion: v1
          kind: Service
          metadata:
            name: web
          spec:
            selector: {app: web}
            ports:
              - port: 80

    - name: Scale the web app
      kubernetes.core.k8s_scale:
        api_version: apps/v1
        kind: Deployment
        name: web
        namespace: "{{ site_namespace }}"
        replicas: "{{ web_replicas }}"
        wait: true
        wait_timeout: 120

    - name: Install the greeter chart
      kubernetes.core.helm:
        name: greeter
        namespace: "{{ site_namespace }}"
        chart_ref: "{{ playbook_dir }}/charts/greeter"
        values:
          greeting: "{{ greeting }}"
        wait: true
