module: helm
short_description: Install, upgrade or uninstall a Helm release
description:
  - Deploys a chart when the release is missing or failed, or when the chart's contents or the values differ from those deployed.
  - For a release that is up to date, it checks that the objects still match what was deployed.
author: The runbook authors
extends_documentation_fragment: [helm_binary, helm_connection, helm_release, helm_render]
attributes:
  check_mode: {support: full}
  diff_mode: {support: full}
options:
  chart_ref:
    description:
      - A chart folder, a packed chart, an http or oci URL, V(repository/chart), or a name in O(chart_repo_url).
      - Needed when O(release_state) is V(present).
    type: path
  release_state:
    description: Whether the release should be installed.
    type: str
    default: present
    choices: [present, absent]
    aliases: [state]
  always_render:
    description:
      - Renders an unchanged release on every run, and upgrades it if the manifest differs. Set it for a chart that uses C(lookup).
      - Ansible has no such option.
    type: bool
    default: false
  atomic:
    description: Waits, and on failure rolls an upgrade back or uninstalls a first install.
    type: bool
    default: false
  cleanup_on_fail:
    description: When an upgrade fails, deletes the objects that it had added.
    type: bool
    default: false
  create_namespace:
    description: Creates the namespace on a first install, if it is missing.
    type: bool
    default: false
  drift:
    description: What to do when an object of an up-to-date release was deleted or edited.
    type: str
    default: warn
    choices:
      warn: Say so, and change nothing.
      repair: Write back what was deployed, with no new revision. Replicas that an autoscaler sets are left alone.
      ignore: Do not look.
  force:
    description: Upgrades on every run, and replaces objects where Helm would patch them.
    type: bool
    default: false
  force_conflicts:
    description: With server-side apply, takes over fields that another manager owns. Needs Helm 4, and cannot be used with O(force).
    type: bool
    default: false
  history_max:
    description: How many revisions Helm keeps. Cannot be used with O(replace).
    type: int
  insecure_skip_tls_verify:
    description: Does not check the certificate of the server that the chart comes from.
    type: bool
    default: false
    aliases: [skip_tls_certs_check]
  post_renderer:
    description: A program that edits the rendered manifest, from stdin to stdout. With Helm 4 it may also name a plugin.
    type: str
  purge:
    description: With V(false), an uninstall keeps the release's history.
    type: bool
    default: true
  recover_pending:
    description:
      - Marks a revision that a killed helm left pending as failed, and upgrades. Nothing is uninstalled.
      - Set it only when no other helm can be at work on the release.
    type: bool
    default: false
  replace:
    description: Installs over the history of an uninstalled release. A release that is in use is upgraded as usual.
    type: bool
    default: false
  reset_values:
    description: An upgrade takes only the task's values. It overrides O(reuse_values) and O(reset_then_reuse_values).
    type: bool
    default: true
  reuse_values:
    description: An upgrade merges the task's values over the release's, and keeps the old chart's defaults.
    type: bool
  reset_then_reuse_values:
    description: As O(reuse_values), but with the new chart's defaults. Needs Helm 3.14.
    type: bool
    default: false
  server_side:
    description:
      - Whether Helm 4 writes objects by server-side apply. V(auto) does for a new release, and otherwise follows the last revision.
      - Without it, a new release is written as by Helm 3, and one that uses server-side apply keeps it and overwrites hand edits.
      - Only V(false) can be used with O(force).
    type: str
    choices: [auto, "true", "false"]
  skip_crds:
    description: Helm installs nothing from the chart's C(crds/), and outdated CRDs give no warning.
    type: bool
    default: false
  skip_schema_validation:
    description: Does not check the values against the chart's schema. Needs Helm 3.16.
    type: bool
    default: false
  take_ownership:
    description: Adopts objects that exist and belong to no release, or to another. Needs Helm 3.17.
    type: bool
    default: false
  timeout:
    description: How long Helm waits for a hook or for O(wait), such as V(90s) or V(10m). Helm's own default is five minutes.
    type: str
  upgrade_crds:
    description: Applies the chart's C(crds/) before the release. A change that would strand stored objects is refused.
    type: bool
    default: false
  wait:
    description: Waits until the release's objects are ready or, for an uninstall, gone.
    type: bool
    default: false
  wait_for_jobs:
    description: With O(wait) or O(atomic), also waits until the release's Jobs are complete.
    type: bool
    default: false
  wait_timeout:
    description: An older name for O(timeout) that counts only with O(wait).
    type: str
examples: |
  - name: Install a chart from a repository, and wait for it
    kubernetes.core.helm:
      name: shop
      namespace: shop
      create_namespace: true
      chart_repo_url: https://charts.example.com
      chart_ref: shop
      chart_version: 1.4.2
      values:
        replicas: 2
      upgrade_crds: true
      wait: true
      timeout: 10m

  - name: Deploy a local chart, and undo edits made by hand
    kubernetes.core.helm:
      name: greeter
      namespace: demo
      chart_ref: "{{ playbook_dir }}/charts/greeter"
      drift: repair

  - name: Uninstall a release
    kubernetes.core.helm:
      name: shop
      namespace: shop
      state: absent
returns:
  status:
    description: The release after the task, or null when there is none. In check mode, the release as it is now.
    returned: success
    type: dict
    contains:
      name: {description: The release's name., returned: when the release exists, type: str}
      namespace: {description: Its namespace., returned: when the release exists, type: str}
      revision: {description: The number of its newest revision., returned: when the release exists, type: str}
      status: {description: 'Such as V(deployed) or V(failed).', returned: when the release exists, type: str}
      chart: {description: The chart's name and version., returned: when the release exists, type: str}
      app_version: {description: The version of the application., returned: when the release exists, type: str}
      updated: {description: When that revision was made., returned: when the release exists, type: str}
      release_values: {description: 'The values that were given. In check mode it holds two dicts, C(current) and C(declared). C(status["values"]) holds the same.', returned: always, type: dict}
  workloads:
    description: The release's Deployments, StatefulSets and DaemonSets.
    returned: when the state is present
    type: list
    elements: dict
    contains:
      kind: {description: The workload's kind., returned: always, type: str}
      name: {description: Its name., returned: always, type: str}
      namespace: {description: Its namespace., returned: always, type: str}
      ready: {description: Whether it is rolled out and ready., returned: always, type: bool}
      reason: {description: 'Why it is not, down to the pod.', returned: when it is not ready, type: str}
  drift:
    description: One line for each object that was found deleted or edited.
    returned: when the state is present
    type: list
    elements: str
  kept:
    description: The objects that the uninstall left because of their resource policy.
    returned: when the state is absent
    type: list
    elements: dict
    contains:
      kind: {description: The object's kind., returned: always, type: str}
      name: {description: Its name., returned: always, type: str}
      namespace: {description: 'The namespace in its manifest, or else the release''s.', returned: always, type: str}
  command:
    description: The helm command, as a shell would take it. It names a downloaded chart as the task does, and leaves out the fingerprint.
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
    returned: when helm failed
    type: int
