argument_specs:
  main:
    options:
      payload: {type: raw, required: true}
      text: {type: str, required: true}
