import { joinSpecs, type Spec } from '../spec/types.ts';

export const binarySpec = { binary_path: { type: 'path' } } as const satisfies Spec;

export const connectionSpec = joinSpecs(binarySpec, {
  kubeconfig: { type: 'raw', aliases: ['kubeconfig_path'], env: ['K8S_AUTH_KUBECONFIG'] },
  context: { type: 'str', aliases: ['kube_context'], env: ['K8S_AUTH_CONTEXT'] },
  host: { type: 'str', env: ['K8S_AUTH_HOST'] },
  api_key: { type: 'str', noLog: true, env: ['K8S_AUTH_API_KEY'] },
  ca_cert: { type: 'path', aliases: ['ssl_ca_cert'], env: ['K8S_AUTH_SSL_CA_CERT'] },
  validate_certs: { type: 'bool', default: true, aliases: ['verify_ssl'], env: ['K8S_AUTH_VERIFY_SSL'] },
});

export const releaseSpec = {
  release_name: { type: 'str', required: true, aliases: ['name'] },
  release_namespace: { type: 'str', required: true, aliases: ['namespace'] },
} as const satisfies Spec;

/** What `helm` and `helm_template` share: where the chart is, and the values to render it with. */
export const renderSpec = {
  chart_repo_url: { type: 'str' },
  chart_version: { type: 'str' },
  dependency_update: { type: 'bool', default: false, aliases: ['dep_up'] },
  update_repo_cache: { type: 'bool', default: false },
  plain_http: { type: 'bool', default: false },
  disable_hook: { type: 'bool', default: false },
  release_values: { type: 'dict', default: {}, aliases: ['values'] },
  values_files: { type: 'list', elements: 'str', default: [] },
  set_values: {
    type: 'list',
    elements: 'dict',
    options: {
      value: { type: 'str', required: true },
      value_type: { type: 'str', default: 'raw', choices: ['raw', 'string', 'json', 'file'] },
    },
  },
  no_log_values: { type: 'list', elements: 'str', default: [] },
} as const satisfies Spec;

export const deploySpec = joinSpecs(connectionSpec, releaseSpec, renderSpec, {
  chart_ref: { type: 'path' },
  release_state: { type: 'str', default: 'present', choices: ['present', 'absent'], aliases: ['state'] },
  always_render: { type: 'bool', default: false },
  atomic: { type: 'bool', default: false },
  cleanup_on_fail: { type: 'bool', default: false },
  create_namespace: { type: 'bool', default: false },
  drift: { type: 'str', default: 'warn', choices: ['warn', 'repair', 'ignore'] },
  force: { type: 'bool', default: false },
  force_conflicts: { type: 'bool', default: false },
  history_max: { type: 'int' },
  insecure_skip_tls_verify: { type: 'bool', default: false, aliases: ['skip_tls_certs_check'] },
  post_renderer: { type: 'str' },
  purge: { type: 'bool', default: true },
  recover_pending: { type: 'bool', default: false },
  replace: { type: 'bool', default: false },
  reset_then_reuse_values: { type: 'bool', default: false },
  reset_values: { type: 'bool', default: true },
  reuse_values: { type: 'bool' },
  server_side: { type: 'str', choices: ['auto', 'true', 'false'] },
  skip_crds: { type: 'bool', default: false },
  skip_schema_validation: { type: 'bool', default: false },
  take_ownership: { type: 'bool', default: false },
  timeout: { type: 'str' },
  upgrade_crds: { type: 'bool', default: false },
  wait: { type: 'bool', default: false },
  wait_for_jobs: { type: 'bool', default: false },
  wait_timeout: { type: 'str' },
});
