- group: ${API_GROUP}
  version: v1
  kind: Shop
  playbook: playbooks/forum.yaml
  snakeCaseParameters: false
  finalizer:
    name: example.test/forum
    vars: {finalizer_run: true}
