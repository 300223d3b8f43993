import { delimiter, resolve } from 'node:path';
import { ModuleError, RunbookError } from '../errors.ts';
import type { Environment } from '../files.ts';
import { compactJson } from '../json.ts';
import { connect, KubeClient } from '../k8s/client.ts';
import type { ConnectParams, Settings } from '../k8s/connection/settings.ts';
import { ConnectionError, isApiError } from '../k8s/errors.ts';
import { dictAt, textAt } from '../k8s/objects.ts';
import type { AuthParams } from '../k8s/spec.ts';
import type { RunContext } from '../module.ts';
import type { ReleaseRef } from '../resources.ts';
import { type Helm, type Invocation, withHelm } from './binary.ts';
import { type ConnectionParams, connectionEnvironment } from './environment.ts';

/** One release's place: our client and helm, both aimed at the same cluster as the same user. */
export interface Site {
  readonly ref: ReleaseRef;
  readonly client: KubeClient;
  readonly helm: Helm;
  /** Adds the namespace and the connection to a command. */
  aim(invocation: Invocation): Invocation;
}

export interface SiteParams extends ConnectionParams {
  readonly release_name: string;
  readonly release_namespace: string;
}

const OVERRIDES = ['CONTEXT', 'APISERVER', 'TOKEN', 'CAFILE', 'INSECURE_SKIP_TLS_VERIFY'];
/** How long the reads that follow an interrupt may take. */
const LAST_READ_MS = 5000;
/** How long helm gets to add its own words to a failure to connect. */
const SECOND_OPINION_MS = 5000;

/** Helm's own variables count too, or we would judge one cluster and deploy to another. */
function authOf(params: ConnectionParams, { env }: RunContext): ConnectParams {
  const insecure =
    params.validate_certs === false || /^(?:1|t|true)$/i.test(env.HELM_KUBEINSECURE_SKIP_TLS_VERIFY ?? '');
  return {
    kubeconfig: params.kubeconfig,
    context: params.context || env.HELM_KUBECONTEXT,
    host: params.host || env.HELM_KUBEAPISERVER,
    api_key: params.api_key || env.HELM_KUBETOKEN,
    ca_cert: params.ca_cert || env.HELM_KUBECAFILE,
    validate_certs: insecure ? false : undefined,
    impersonate_user: env.HELM_KUBEASUSER,
    impersonate_groups: env.HELM_KUBEASGROUPS?.split(',').filter(Boolean),
    tlsServerName: env.HELM_KUBETLS_SERVER_NAME,
    kubeconfigBeforePod: true,
  };
}

function userOf({ identity, login, impersonation }: Settings): Record<string, unknown> {
  const encode = (pem?: string): string | undefined => pem && Buffer.from(pem).toString('base64');
  const [scheme, credential = ''] = identity.authorization?.split(' ') ?? [];
  const [username, ...password] = scheme === 'Basic' ? Buffer.from(credential, 'base64').toString().split(':') : [];
  const fields = login?.user.fields;
  const rooted = (path?: string): string | undefined => path && resolve(login?.user.folder ?? '', path);
  const command = textAt(fields, 'exec', 'command');
  return {
    token: scheme === 'Bearer' ? credential : undefined,
    username,
    password: username && password.join(':'),
    'client-certificate-data': encode(identity.cert),
    'client-key-data': encode(identity.key),
    tokenFile: rooted(textAt(fields, 'tokenFile')),
    exec: command && { ...dictAt(fields, 'exec'), command: command.includes('/') ? rooted(command) : command },
    'auth-provider': fields?.['auth-provider'],
    as: impersonation['impersonate-user'],
    'as-groups': impersonation['impersonate-group'],
  };
}

export function kubeconfigOf(settings: Settings): string {
  const cluster = {
    server: settings.server,
    'certificate-authority-data': settings.ca && Buffer.from(settings.ca).toString('base64'),
    'insecure-skip-tls-verify': !settings.verify,
    'tls-server-name': settings.serverName,
    'proxy-url': settings.proxy?.url,
  };
  // The run names each context that it uses, so this one keeps the user's name.
  const name = settings.context || 'runbook';
  return compactJson({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster }],
    users: [{ name, user: userOf(settings) }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  });
}

/** The user's own files where they say it all, and otherwise a private one that holds what our client uses. */
function environmentOf(helm: Helm, auth: AuthParams, settings: Settings): Environment {
  const cleared = Object.fromEntries(OVERRIDES.map((name) => [`HELM_KUBE${name}`, undefined]));
  const overridden = auth.host || auth.api_key || auth.ca_cert || auth.validate_certs === false;
  return settings.kubeconfig && !overridden
    ? { ...cleared, KUBECONFIG: settings.kubeconfig.join(delimiter), HELM_KUBECONTEXT: settings.context }
    : { ...cleared, KUBECONFIG: helm.scratch.file('kubeconfig', kubeconfigOf(settings)) };
}

/** Playbooks look for Helm's wording in `stderr`, so it is asked too when the task named a host or a context. */
async function unreachable(
  cause: RunbookError,
  helm: Helm,
  params: SiteParams,
  context: RunContext,
): Promise<ModuleError> {
  const message = `Error: Kubernetes cluster unreachable: ${cause.message}`;
  const ask = async (): Promise<string> => {
    const env = connectionEnvironment(helm, params, context);
    return (await helm.attempt({ verb: 'list', env, signal: AbortSignal.timeout(SECOND_OPINION_MS) })).stderr;
  };
  const opinion = params.host || params.context ? await ask().catch(() => '') : '';
  const result = { command: helm.describe(), stdout: '', stderr: opinion || message };
  return new ModuleError(message, { cause, hint: cause.hint, result });
}

export function withSite<T>(params: SiteParams, context: RunContext, use: (site: Site) => Promise<T>): Promise<T> {
  const { release_name: name, release_namespace: namespace } = params;
  return withHelm(params, context, async (helm) => {
    const auth = authOf(params, context);
    let client: KubeClient | undefined;
    try {
      client = connect(auth, context);
      const { settings, cluster } = client;
      const ref = { type: 'release', cluster, name, namespace: namespace || settings.namespace || 'default' } as const;
      let env: Environment | undefined;
      const aim = (invocation: Invocation): Invocation => {
        env ??= environmentOf(helm, auth, settings);
        return {
          ...invocation,
          flags: { namespace: ref.namespace, ...invocation.flags },
          env: { ...env, ...invocation.env },
        };
      };
      return await use({ ref, client, helm, aim });
    } catch (error) {
      const lost =
        error instanceof ConnectionError || isApiError(error, 401) || (!client && error instanceof RunbookError);
      throw lost ? await unreachable(error, helm, params, context) : error;
    }
  });
}

/** The same site for a last read after an interrupt. */
export function uninterrupted(site: Site): Site {
  const { session, context } = site.client;
  const patient = Object.create(context, { signal: { value: AbortSignal.timeout(LAST_READ_MS) } }) as RunContext;
  return { ...site, client: new KubeClient(session, patient) };
}
