differences:
  - {task: Use it, paths: [msg], row: Template error messages}
# Up to 2.18, one key of a dict cannot refer to another. older/values.yaml has those rules.
cores: [2.20.3]
