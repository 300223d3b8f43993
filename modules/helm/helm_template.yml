module: helm_template
short_description: Render a chart without installing it
description: Gives a chart's manifests as text, or writes them to a folder. It needs no cluster, and always reports a change.
author: The runbook authors
extends_documentation_fragment: [helm_binary, helm_render]
attributes:
  check_mode:
    support: partial
    details: The chart is rendered, unless O(output_dir) or O(dependency_update) would write files.
  diff_mode: {support: none}
options:
  chart_ref:
    description: A chart folder, a packed chart, an http or oci URL, V(repository/chart), or a name in O(chart_repo_url).
    type: path
    required: true
  release_name:
    description: The release name that the templates see.
    type: str
    aliases: [name]
  release_namespace:
    description: The namespace that the templates see.
    type: str
  include_crds:
    description: Adds the files of the chart's C(crds/).
    type: bool
    default: false
  insecure_registry:
    description: Does not check the certificate of the server that the chart comes from.
    type: bool
    default: false
  output_dir:
    description: A folder to write the manifests to, one file for each template.
    type: path
  show_only:
    description: Renders only these templates, such as V(templates/service.yaml).
    type: list
    elements: str
    default: []
examples: |
  - name: Render a chart
    kubernetes.core.helm_template:
      name: greeter
      chart_ref: "{{ playbook_dir }}/charts/greeter"
      values:
        greeting: Good morning
    register: rendered

  - name: Apply what it gave
    kubernetes.core.k8s:
      namespace: demo
      definition: "{{ rendered.stdout }}"
returns:
  command:
    description: The helm command, as a shell would take it. It names a downloaded chart as the task does.
    returned: success
    type: str
  stdout:
    description: The manifests, or with O(output_dir) the files written.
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
