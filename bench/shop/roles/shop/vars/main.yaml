shop_labels: "{{ shop.labels | combine({'app.kubernetes.io/version': shop.version}) }}"
component_name: "{{ shop.name }}-{{ component_key }}"
component_selector:
  app.kubernetes.io/name: "{{ component_key }}"
  app.kubernetes.io/instance: "{{ shop.name }}"
component_labels: "{{ shop_labels | combine(component_selector) }}"
