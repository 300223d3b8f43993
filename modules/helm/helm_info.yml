module: helm_info
short_description: Read a Helm release
description: Gives the newest revision of a release, with its values, manifest, hooks and notes.
author: The runbook authors
extends_documentation_fragment: [helm_binary, helm_connection, helm_release]
attributes:
  check_mode: {support: full}
  diff_mode: {support: none}
options:
  release_state:
    description: The release is returned only in one of these states. An empty list means V(deployed) and V(failed).
    type: list
    elements: str
    default: []
    choices: [all, deployed, failed, pending, superseded, uninstalled, uninstalling]
  get_all_values:
    description: Returns the chart's defaults merged with the given values.
    type: bool
    default: false
examples: |
  - name: Read a release in any state
    kubernetes.core.helm_info:
      name: shop
      namespace: shop
      release_state: [all]
    register: shop
returns:
  status:
    description: The release.
    returned: when it exists in one of the states asked for
    type: dict
    contains:
      name: {description: The release's name., returned: when the release exists, type: str}
      namespace: {description: Its namespace., returned: when the release exists, type: str}
      revision: {description: The number of its newest revision., returned: when the release exists, type: str}
      status: {description: 'Such as V(deployed) or V(failed).', returned: when the release exists, type: str}
      chart: {description: The chart's name and version., returned: when the release exists, type: str}
      app_version: {description: The version of the application., returned: when the release exists, type: str}
      updated: {description: When that revision was made., returned: when the release exists, type: str}
      release_values: {description: 'The values that were given, or all with O(get_all_values). C(status["values"]) holds the same.', returned: always, type: dict}
      manifest: {description: The objects of the release., returned: always, type: list, elements: dict}
      hooks: {description: The objects of its hooks., returned: always, type: list, elements: dict}
      notes: {description: The chart's notes as they were rendered., returned: always, type: str}
  command:
    description: The helm command, as a shell would take it.
    returned: when helm or the connection failed
    type: str
  stdout:
    description: What helm printed.
    returned: when helm or the connection failed
    type: str
  stderr:
    description: What helm printed as errors or warnings.
    returned: when helm or the connection failed
    type: str
  rc:
    description: Helm's exit code.
    returned: when helm failed
    type: int
