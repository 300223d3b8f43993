# The benchmark's realistic role. Give it a namespace: -e shop_namespace=NAME
- hosts: localhost
  gather_facts: false
  roles:
    - role: shop
      shop_overrides:
        domain: shop.example.com
        components:
          api: {resources: {limits: {memory: 1Gi}}, env: {FEATURE_SEARCH: "on"}}
          web: {env: {THEME: dark}}
          worker: {env: {QUEUES: "orders,mail"}}
