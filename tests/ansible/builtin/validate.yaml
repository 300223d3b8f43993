- hosts: localhost
  gather_facts: false
  ignore_errors: true
  vars:
    replicas: "{{ 1 + 1 }}"
    tier: testing
  tasks:
    - name: Good variables
      validate_argument_spec:
        argument_spec: {replicas: {type: int, required: true, description: How many}, absent: {type: bool}}
    - name: Bad variables
      validate_argument_spec:
        argument_spec: {region: {required: true}, tier: {choices: [staging, production]}}
        validate_args_context: {what: release}
    - name: A value in place of a variable
      validate_argument_spec:
        argument_spec: {tier: {choices: [staging]}}
        provided_arguments: {tier: staging}
    - name: A value of the wrong type
      validate_argument_spec:
        argument_spec: {tier: {type: int}}
