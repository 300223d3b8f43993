/** Joins a task's connection options with the kubeconfig. An option always wins. */
import { existsSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { resolve } from 'node:path';
import { RunbookError } from '../../errors.ts';
import { readText } from '../../files.ts';
import { trustPaths } from '../../http/trust.ts';
import type { RunContext } from '../../module.ts';
import { type Dict, isDict } from '../../values.ts';
import { dictAt, textAt, textsAt } from '../objects.ts';
import type { AuthParams } from '../spec.ts';
import {
  hasCurrentContext,
  type KubeconfigEntry,
  kubeconfigPaths,
  readPem,
  type Selection,
  selectContext,
} from './kubeconfig.ts';
import { basicAuthorization, chooseProxy, type ProxySettings } from './proxy.ts';

/** A task's options, and the two things in which Helm's way to connect goes beyond them. */
export interface ConnectParams extends AuthParams {
  /** In a pod, Helm takes ~/.kube/config before the service account. Ansible's k8s modules do the opposite. */
  readonly kubeconfigBeforePod?: boolean;
  readonly tlsServerName?: string | undefined;
}

/** What proves who we are. */
export interface Identity {
  readonly authorization?: string | undefined;
  readonly cert?: string | undefined;
  readonly key?: string | undefined;
}

/** A user whose credentials expire, and are fetched by a program, a provider or from a file. */
export interface Login {
  readonly user: KubeconfigEntry;
  readonly cluster: Dict;
  readonly env: RunContext['env'];
  readonly persist: boolean;
}

/** Plain data: tasks with equal settings share a connection. */
export interface Settings {
  readonly server: string;
  readonly ca?: string | undefined;
  /** Set when there is no `ca`, and the system's authorities count: where the environment has more of them. */
  readonly trustPaths?: readonly string[] | undefined;
  readonly verify: boolean;
  readonly uncompressed?: true | undefined;
  readonly serverName?: string | undefined;
  readonly proxy?: ProxySettings | undefined;
  readonly identity: Identity;
  readonly login?: Login | undefined;
  readonly impersonation: Readonly<Record<string, string | string[]>>;
  readonly kubeconfig?: readonly string[] | undefined;
  readonly context?: string | undefined;
  readonly namespace?: string | undefined;
}

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

function inCluster(env: RunContext['env']): Selection | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (!host || !port || !existsSync(`${SERVICE_ACCOUNT}/token`)) return undefined;
  const entry = (fields: Dict): KubeconfigEntry => ({ name: '', fields, folder: SERVICE_ACCOUNT });
  const namespaceFile = `${SERVICE_ACCOUNT}/namespace`;
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return {
    context: entry(existsSync(namespaceFile) ? { namespace: readText(namespaceFile).trim() } : {}),
    cluster: entry({ server, 'certificate-authority': 'ca.crt' }),
    user: entry({ tokenFile: 'token' }),
  };
}

function select(params: ConnectParams, hasIdentity: boolean, context: RunContext): Selection | undefined {
  if (params.kubeconfig || params.context) return selectContext(params.kubeconfig, params.context, context);
  if (params.host && hasIdentity) return undefined;
  const pod = context.env.KUBECONFIG ? undefined : inCluster(context.env);
  if (pod && !(params.kubeconfigBeforePod && hasCurrentContext(context))) return pod;
  if (params.host && !kubeconfigPaths(undefined, context).some((path) => existsSync(path))) return undefined;
  return selectContext(undefined, undefined, context);
}

function parseServer(address: string | undefined): URL {
  if (!address) {
    throw new RunbookError('Invalid kube-config file. The selected cluster has no server', {
      hint: 'Add its server to the kubeconfig, or set the host option.',
    });
  }
  const url = address.includes('://') ? address : `https://${address}`;
  if (!/^https?:/i.test(url) || !URL.canParse(url)) {
    throw new RunbookError(`'${address}' is not the URL of an API server`, { hint: 'Write it as https://HOST:PORT.' });
  }
  return new URL(url);
}

function authorityOf(
  path: string | undefined,
  selection: Selection | undefined,
  context: RunContext,
): string | undefined {
  const pem = path ? readText(resolve(context.cwd, path)) : readPem(selection?.cluster, 'certificate-authority');
  if (pem === undefined || pem.includes('-----BEGIN ')) return pem;
  throw new RunbookError(`${path || "The kubeconfig's certificate authority"} holds no PEM certificate`);
}

function authorizationOf(token?: string, username?: string, password?: string): string | undefined {
  if (token) return `Bearer ${token.trim()}`;
  return username && password ? basicAuthorization(`${username}:${password}`) : undefined;
}

function impersonationOf(params: AuthParams, user: Dict | undefined): Settings['impersonation'] {
  if (params.impersonate_user || params.impersonate_groups?.length) {
    const name = params.impersonate_user || textAt(user, 'as');
    return { ...(name && { 'impersonate-user': name }), 'impersonate-group': params.impersonate_groups ?? [] };
  }
  const [name, uid] = [textAt(user, 'as'), textAt(user, 'as-uid')];
  const extra = Object.keys(dictAt(user, 'as-user-extra')).map((key): [string, string[]] => [
    `impersonate-extra-${encodeURIComponent(key)}`,
    textsAt(user, 'as-user-extra', key),
  ]);
  return {
    ...(name && { 'impersonate-user': name, 'impersonate-group': textsAt(user, 'as-groups') }),
    ...(uid && { 'impersonate-uid': uid }),
    ...Object.fromEntries(extra),
  };
}

/** The kubeconfig's credentials are masked like options marked `noLog`, since a dict kubeconfig is a task argument. */
export function maskCredentials(config: Dict, context: RunContext): void {
  JSON.stringify(config, (key, value: unknown) => {
    if (typeof value === 'string' && /(token|password|secret|key-data)$/.test(key)) context.secret(value);
    // An entry of an exec plugin's `env`.
    const variable =
      isDict(value) && /token|password|secret/i.test(textAt(value, 'name') ?? '') && textAt(value, 'value');
    if (variable) context.secret(variable);
    return typeof value === 'bigint' ? undefined : value;
  });
}

function maskProxyPassword(url: string | undefined, context: RunContext): void {
  const password = /^(?:\w+:\/\/)?[^:/@]*:([^/]+)@/.exec(url ?? '')?.[1];
  if (password) context.secret(password);
}

function joinSettings(params: ConnectParams, context: RunContext): Settings {
  if (isDict(params.kubeconfig)) maskCredentials(params.kubeconfig, context);
  maskProxyPassword(params.proxy, context);
  const read = (path: string | undefined): string | undefined => path && readText(resolve(context.cwd, path));
  const given: Identity = {
    authorization: authorizationOf(params.api_key, params.username, params.password),
    cert: read(params.client_cert),
    key: read(params.client_key),
  };
  // Given credentials replace the kubeconfig's whole, or the server would prefer its certificate to a given token.
  const hasIdentity = Boolean(given.authorization || (given.cert && given.key));
  const selection = select(params, hasIdentity, context);
  const cluster = selection?.cluster.fields ?? {};
  const user = hasIdentity ? undefined : selection?.user;
  const field = (name: string): string | undefined => textAt(user?.fields, name);
  const server = parseServer(params.host || textAt(cluster, 'server'));
  const verify = params.validate_certs ?? (Boolean(params.ca_cert) || cluster['insecure-skip-tls-verify'] !== true);
  const expires = user && !field('token') && ['exec', 'auth-provider', 'tokenFile'].some((name) => user.fields[name]);
  const proxy = chooseProxy(server, params, textAt(cluster, 'proxy-url'), context.env);
  maskProxyPassword(proxy?.url, context);
  const ca = verify ? authorityOf(params.ca_cert, selection, context) : undefined;
  return {
    server: `${server.origin}${server.pathname.replace(/\/+$/, '')}`,
    ca,
    trustPaths: verify && ca === undefined ? trustPaths(context.env) : undefined,
    verify,
    uncompressed: cluster['disable-compression'] === true || undefined,
    serverName: params.tlsServerName || textAt(cluster, 'tls-server-name'),
    proxy,
    identity: {
      authorization:
        given.authorization ??
        authorizationOf(field('token'), params.username || field('username'), params.password || field('password')),
      cert: given.cert || readPem(user, 'client-certificate'),
      key: given.key || readPem(user, 'client-key'),
    },
    login: expires ? { user, cluster, env: context.env, persist: params.persist_config ?? false } : undefined,
    impersonation: impersonationOf(params, selection?.user?.fields),
    kubeconfig: selection?.files,
    context: selection?.context.name || undefined,
    namespace: textAt(selection?.context.fields, 'namespace'),
  };
}

/** Under `--sandbox` nothing that a task says may lead to another cluster. */
function confineToSandbox(kubeconfig: string, params: ConnectParams, context: RunContext): Settings {
  const sandbox = joinSettings({ kubeconfig }, context);
  let asked: Settings | undefined;
  try {
    asked = joinSettings(params, context);
  } catch (error) {
    if (!(error instanceof RunbookError)) throw error;
  }
  if (asked?.server === sandbox.server) return asked;
  context.warn(`--sandbox: using the sandbox in place of ${asked?.server ?? 'the cluster that the task names'}`);
  return sandbox;
}

export function loadSettings(params: ConnectParams, context: RunContext): Settings {
  const sandbox = context.env.RUNBOOK_SANDBOX;
  return sandbox ? confineToSandbox(sandbox, params, context) : joinSettings(params, context);
}
