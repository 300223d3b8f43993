- hosts: localhost
  gather_facts: no
  collections: [kubernetes.core, operator_sdk.util]
  tasks:
    - include_role:
        name: forum
