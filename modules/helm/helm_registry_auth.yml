module: helm_registry_auth
short_description: Log in to an OCI registry, or out
description:
  - Stores or removes the login that Helm uses for charts in a registry.
  - A change is reported when the stored login changes. With a credential helper that cannot be seen, so one always is.
author: The runbook authors
extends_documentation_fragment: [helm_binary]
attributes:
  check_mode: {support: full}
  diff_mode: {support: none}
options:
  host:
    description: The registry, as a host with an optional port.
    type: str
    required: true
    aliases: [registry_url]
  state:
    description: Whether to be logged in.
    type: str
    default: present
    choices: [present, absent]
  username:
    description: The user. Needed to log in.
    type: str
    aliases: [repo_username]
  password:
    description: That user's password. Needed to log in.
    type: str
    aliases: [repo_password]
  insecure:
    description: Does not check the registry's certificate.
    type: bool
    default: false
  plain_http:
    description: Reaches the registry without TLS.
    type: bool
    default: false
  ca_file:
    description: A file with the certificates that the registry's is checked against.
    type: path
  cert_file:
    description: A client certificate to present.
    type: path
  key_file:
    description: The key of that certificate.
    type: path
examples: |
  - name: Log in to a registry
    kubernetes.core.helm_registry_auth:
      host: registry.example.com
      username: deploy
      password: "{{ registry_password }}"
returns:
  command:
    description: The helm command, as a shell would take it.
    returned: success
    type: str
  stdout:
    description: What helm printed.
    returned: outside check mode
    type: str
  stderr:
    description: What helm printed as errors or warnings.
    returned: outside check mode
    type: str
  rc:
    description: Helm's exit code.
    returned: when helm failed
    type: int
