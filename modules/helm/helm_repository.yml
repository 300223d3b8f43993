module: helm_repository
short_description: Add or remove a chart repository
description: Keeps an entry in Helm's list of repositories, so that its charts can be named as V(repository/chart).
author: The runbook authors
extends_documentation_fragment: [helm_binary, helm_connection]
attributes:
  check_mode: {support: full}
  diff_mode: {support: none}
options:
  repo_name:
    description: The name to know the repository by.
    type: str
    required: true
    aliases: [name]
  repo_url:
    description: Its URL. Needed when O(repo_state) is V(present).
    type: str
    aliases: [url]
  repo_state:
    description: Whether the entry should exist.
    type: str
    default: present
    choices: [present, absent]
    aliases: [state]
  repo_username:
    description: The user to log in as. Needs O(repo_password).
    type: str
    aliases: [username]
  repo_password:
    description: That user's password. An entry with other credentials is updated.
    type: str
    aliases: [password]
  pass_credentials:
    description: Sends the credentials also to other hosts that the repository's index points to.
    type: bool
    default: false
  force_update:
    description: Writes the entry and fetches its index on every run, even if the name has another URL.
    type: bool
    default: false
    aliases: [force]
  insecure_skip_tls_verify:
    description: Does not check the repository's certificate.
    type: bool
    default: false
    aliases: [skip_tls_certs_check]
examples: |
  - name: Add a repository
    kubernetes.core.helm_repository:
      name: example
      repo_url: https://charts.example.com
returns:
  repo_name:
    description: The name that was given.
    returned: when nothing changed
    type: str
  repo_url:
    description: The URL that was given, or null.
    returned: when nothing changed
    type: str
  command:
    description: The helm command, as a shell would take it.
    returned: when helm was run
    type: str
  stdout:
    description: What helm printed.
    returned: when helm was run
    type: str
  stderr:
    description: What helm printed as errors or warnings.
    returned: when helm was run
    type: str
  rc:
    description: Helm's exit code.
    returned: when helm failed
    type: int
