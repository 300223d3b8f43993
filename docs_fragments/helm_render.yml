options:
  chart_repo_url:
    description: The repository that holds the chart named in O(chart_ref). It need not have been added.
    type: str
  chart_version:
    description: A version or a range of versions of a chart in a repository. Without it, the newest is taken.
    type: str
  dependency_update:
    description: First fetches the dependencies of a chart folder into its C(charts/). Check mode does not fetch them.
    type: bool
    default: false
    aliases: [dep_up]
  update_repo_cache:
    description: Refreshes the indexes of the added repositories before a chart is looked up.
    type: bool
    default: false
  plain_http:
    description: Reaches an OCI registry without TLS. Needs Helm 3.13.
    type: bool
    default: false
  disable_hook:
    description: Leaves out the chart's hooks.
    type: bool
    default: false
  release_values:
    description: Values for the chart. They are merged over O(values_files).
    type: dict
    default: {}
    aliases: [values]
  values_files:
    description: Paths or URLs of values files. A later one is merged over an earlier one.
    type: list
    elements: str
    default: []
  set_values:
    description: Single values in the syntax of C(helm --set). They win over O(release_values).
    type: list
    elements: dict
    suboptions:
      value:
        description: One or more assignments, such as V(image.tag=1.4,replicas=2).
        type: str
        required: true
      value_type:
        description: How the right-hand side is read.
        type: str
        default: raw
        choices:
          raw: Whole numbers, booleans and null get their type, and the rest is text.
          string: Always text.
          json: A JSON value.
          file: The path of a file whose content is the value.
  no_log_values:
    description:
      - Paths of values, such as V(database.dsn), to mask in all output. A path to a map or a list covers all below it.
      - Values with a name such as C(password) or C(token) are masked without being listed.
    type: list
    elements: str
    default: []
