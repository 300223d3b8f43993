module: helm_pull
short_description: Download a chart
description: Saves a chart from a repository, a registry or a URL, packed or unpacked. A copy that is already there is left alone.
author: The runbook authors
extends_documentation_fragment: [helm_binary]
attributes:
  check_mode:
    support: partial
    details: Nothing is downloaded, so without an exact O(chart_version) a change is reported.
  diff_mode: {support: none}
options:
  chart_ref:
    description: An http or oci URL, V(repository/chart), or a name in O(repo_url).
    type: str
    required: true
  chart_version:
    description: A version or a range of versions. Without it, the newest is taken.
    type: str
  chart_devel:
    description: Counts pre-releases when looking for the newest version. Cannot be used with O(chart_version).
    type: bool
  destination:
    description: The folder to save it in, which is created if need be.
    type: path
    required: true
  force:
    description: Downloads it again, and replaces an unpacked folder that differs.
    type: bool
    default: false
  untar_chart:
    description: Unpacks the chart.
    type: bool
    default: false
  provenance:
    description: Saves the chart's provenance file too, without checking it.
    type: bool
    default: false
  verify_chart:
    description: Checks the chart's signature.
    type: bool
    default: false
  verify_chart_keyring:
    description: The public keys for O(verify_chart).
    type: path
  repo_url:
    description: The repository that holds the chart. It need not have been added.
    type: str
    aliases: [url, chart_repo_url]
  repo_username:
    description: The user to log in as. Needs O(repo_password).
    type: str
    aliases: [username, chart_repo_username]
  repo_password:
    description: That user's password. It reaches helm in a private file, not as an argument.
    type: str
    aliases: [password, chart_repo_password]
  pass_credentials:
    description: Sends the credentials also to other hosts that the repository's index points to.
    type: bool
    default: false
  plain_http:
    description: Reaches an OCI registry without TLS. Needs Helm 3.13.
    type: bool
    default: false
  skip_tls_certs_check:
    description: Does not check the server's certificate.
    type: bool
    default: false
    aliases: [insecure_skip_tls_verify]
  chart_ca_cert:
    description: A file with the certificates that the server's is checked against.
    type: path
  chart_ssl_cert_file:
    description: A client certificate to present.
    type: path
  chart_ssl_key_file:
    description: The key of that certificate.
    type: path
examples: |
  - name: Download and unpack a chart
    kubernetes.core.helm_pull:
      chart_ref: shop
      chart_version: 1.4.2
      repo_url: https://charts.example.com
      destination: vendor
      untar_chart: true
returns:
  command:
    description: The helm command, as a shell would take it. It is empty when the version was already there.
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
