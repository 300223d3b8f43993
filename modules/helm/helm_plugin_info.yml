module: helm_plugin_info
short_description: List Helm plugins
description: Lists the plugins of the helm on this machine.
author: The runbook authors
extends_documentation_fragment: [helm_binary, helm_connection]
attributes:
  check_mode: {support: full}
  diff_mode: {support: none}
options:
  plugin_name:
    description: Lists only the plugin of this name.
    type: str
examples: |
  - name: List the plugins
    kubernetes.core.helm_plugin_info:
    register: plugins
returns:
  plugin_list:
    description: The plugins.
    returned: success
    type: list
    elements: dict
    contains:
      name: {description: The plugin's name., returned: always, type: str}
      version: {description: Its version., returned: always, type: str}
      description: {description: What it says of itself., returned: always, type: str}
  command:
    description: The helm command, as a shell would take it.
    returned: success
    type: str
  stdout:
    description: What helm printed.
    returned: success
    type: str
  stderr:
    description: What helm printed as errors or warnings.
    returned: success
    type: str
  rc:
    description: Helm's exit code.
    returned: success
    type: int
