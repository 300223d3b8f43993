module: include_vars
short_description: Load variables from files
description:
  - Loads YAML or JSON files of variables for the host. Encrypted files are decrypted.
  - Templates in them are rendered when a variable is read, not when it is loaded.
author: The runbook authors
attributes: {check_mode: {support: full}, diff_mode: {support: none}}
options:
  file:
    description: The file. It is sought in C(vars/) of the role and of the playbook, then beside them. It may be given free-form.
    type: path
  dir:
    description: A folder whose files are loaded in the order of their names.
    type: path
  name:
    description: Puts all that is loaded under this one variable.
    type: str
  depth:
    description: How many levels of O(dir) to read. V(0) reads them all.
    type: int
    default: 0
  files_matching:
    description: With O(dir), loads only the files whose name matches this regular expression.
    type: str
  ignore_files:
    description: With O(dir), leaves out the files whose name ends in a match of one of these regular expressions.
    type: list
    elements: str
  extensions:
    description: The extensions that files in O(dir) may have.
    type: list
    elements: str
    default: [json, yaml, yml]
  ignore_unknown_extensions:
    description: Passes over a file with another extension, where it would fail the task.
    type: bool
    default: false
  hash_behaviour:
    description: Whether a mapping replaces an existing variable of its name, as it does by default, or is merged into it.
    type: str
    choices: [replace, merge]
examples: |
  - name: Load the settings of this environment
    include_vars: "{{ stage }}.yml"

  - name: Load a folder under one name
    include_vars:
      dir: teams
      name: teams
returns:
  ansible_included_var_files: {description: The files that were read., returned: always, type: list}
  ansible_facts: {description: The variables as they are written., returned: always, type: dict}
  message: {description: Why nothing was loaded., returned: failure, type: str}
