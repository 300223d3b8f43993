argument_specs:
  main:
    short_description: A role with a spec
    options:
      replicas: {type: int, required: true}
      size: {type: str, choices: [small, large]}
