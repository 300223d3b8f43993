/** The spec pieces that Kubernetes modules share. `authSpec` is documented by `docs_fragments/k8s_auth.yml`, and so on. */
import type { Params, Spec } from '../spec/types.ts';

export const authSpec = {
  kubeconfig: { type: 'raw', env: ['K8S_AUTH_KUBECONFIG'] },
  context: { type: 'str', env: ['K8S_AUTH_CONTEXT'] },
  host: { type: 'str', env: ['K8S_AUTH_HOST'] },
  api_key: { type: 'str', noLog: true, env: ['K8S_AUTH_API_KEY'] },
  username: { type: 'str', env: ['K8S_AUTH_USERNAME'] },
  password: { type: 'str', noLog: true, env: ['K8S_AUTH_PASSWORD'] },
  validate_certs: { type: 'bool', aliases: ['verify_ssl'], env: ['K8S_AUTH_VERIFY_SSL', 'K8S_AUTH_VALIDATE_CERTS'] },
  ca_cert: { type: 'path', aliases: ['ssl_ca_cert'], env: ['K8S_AUTH_SSL_CA_CERT', 'K8S_AUTH_CA_CERT'] },
  client_cert: { type: 'path', aliases: ['cert_file'], env: ['K8S_AUTH_CERT_FILE', 'K8S_AUTH_CLIENT_CERT'] },
  client_key: { type: 'path', aliases: ['key_file'], noLog: false, env: ['K8S_AUTH_KEY_FILE', 'K8S_AUTH_CLIENT_KEY'] },
  proxy: { type: 'str', env: ['K8S_AUTH_PROXY'] },
  no_proxy: { type: 'str', env: ['K8S_AUTH_NO_PROXY'] },
  proxy_headers: {
    type: 'dict',
    options: {
      proxy_basic_auth: { type: 'str', noLog: true },
      basic_auth: { type: 'str', noLog: true },
      user_agent: { type: 'str' },
    },
  },
  persist_config: { type: 'bool', env: ['K8S_AUTH_PERSIST_CONFIG'] },
  impersonate_user: { type: 'str', env: ['K8S_AUTH_IMPERSONATE_USER'] },
  impersonate_groups: { type: 'list', elements: 'str', env: ['K8S_AUTH_IMPERSONATE_GROUPS'] },
  use_context_namespace: { type: 'bool', env: ['RUNBOOK_USE_CONTEXT_NAMESPACE'] },
} as const satisfies Spec;

export const nameSpec = {
  api_version: { type: 'str', default: 'v1', aliases: ['api', 'version'] },
  kind: { type: 'str' },
  name: { type: 'str' },
  namespace: { type: 'str' },
} as const satisfies Spec;

export const resourceSpec = {
  resource_definition: { type: 'manifests', aliases: ['definition', 'inline'] },
  src: { type: 'path' },
} as const satisfies Spec;

export const stateSpec = {
  state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
  force: { type: 'bool', default: false },
} as const satisfies Spec;

export const waitSpec = {
  wait: { type: 'bool', default: false },
  wait_sleep: { type: 'int', default: 5 },
  wait_timeout: { type: 'int', default: 120 },
  wait_condition: {
    type: 'dict',
    options: {
      type: { type: 'str' },
      // `status: True` is a boolean in YAML, and becomes the text "True".
      status: { type: 'str', default: 'True', choices: ['True', 'False', 'Unknown'] },
      reason: { type: 'str' },
    },
  },
} as const satisfies Spec;

export const waitForSpec = { wait_for: { type: 'raw' } } as const satisfies Spec;

export type AuthParams = Params<typeof authSpec>;
export type NameParams = Params<typeof nameSpec>;
export type ResourceParams = Params<typeof resourceSpec>;
export type WaitParams = Params<typeof waitSpec>;
