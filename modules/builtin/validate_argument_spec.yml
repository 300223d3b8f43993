module: validate_argument_spec
short_description: Check variables against an argument spec
description:
  - Makes the check that a role's C(meta/argument_specs.yml) asks for, at any point of a play and with any spec.
author: The runbook authors
attributes: {check_mode: {support: full}, diff_mode: {support: none}}
options:
  argument_spec:
    description: The rules for each variable, written as under C(options) in a role's spec.
    type: dict
    required: true
  provided_arguments:
    description: Values that take the place of the variables of the same names. A name that the spec lacks is a fault.
    type: dict
    default: {}
  validate_args_context:
    description: Anything that says what was checked. It is returned as it is.
    type: dict
    default: {}
examples: |
  - name: Check the settings of the release
    validate_argument_spec:
      argument_spec:
        replicas: {type: int, required: true}
        tier: {choices: [staging, production]}
returns:
  argument_errors: {description: One message for each fault., returned: failure, type: list, elements: str}
  argument_spec_data: {description: The spec., returned: failure, type: dict}
  validate_args_context: {description: The option of that name., returned: always, type: dict}
