- name: Merge the settings
  set_fact:
    shop: "{{ shop_defaults | combine(shop_overrides, recursive=True) }}"

- name: Check the settings
  assert:
    quiet: true
    that:
      - shop.version is version('4.0.0', '>=')
      - shop.domain is match('[a-z0-9.-]+$')
      - shop.components | length > 0

- include_tasks: base.yaml

- include_tasks: component.yaml
  loop: "{{ shop.components | list }}"
  loop_control: {loop_var: component_key}

- include_tasks: finish.yaml
