dependencies:
  - tenant
