module: helm_plugin
short_description: Install, update or remove a Helm plugin
description: Manages one plugin of the helm on this machine. A plugin's signature is checked only when the task asks for that.
author: The runbook authors
extends_documentation_fragment: [helm_binary, helm_connection]
attributes:
  check_mode: {support: full}
  diff_mode: {support: none}
options:
  state:
    description: What should become of the plugin.
    type: str
    default: present
    choices:
      present: Install it from O(plugin_path), unless it is installed.
      absent: Remove the one named in O(plugin_name).
      latest: Update the one named in O(plugin_name) from where it came.
  plugin_name:
    description: The name of an installed plugin.
    type: str
  plugin_path:
    description: A plugin's folder, or the URL of its repository or archive.
    type: str
  plugin_version:
    description: The version to install from a repository. Without it, the newest is taken.
    type: str
  verify:
    description: Whether Helm 4 checks the signature of a plugin that it installs. By default it does only if O(keyring) is set. Helm 3 cannot, and gives a warning.
    type: bool
  keyring:
    description: The public keys for that check.
    type: path
examples: |
  - name: Install a plugin
    kubernetes.core.helm_plugin:
      plugin_path: https://git.example.com/helm-audit
      plugin_version: 1.2.0
returns:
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
