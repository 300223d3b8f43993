/** Credentials that expire, fetched by @kubernetes/client-node. Its index is slow to load, so each part is loaded alone. */
import { resolve } from 'node:path';
import type { Authenticator } from '@kubernetes/client-node/dist/auth.js';
import type { User } from '@kubernetes/client-node/dist/config_types.js';
import type { Credential } from '@kubernetes/client-node/dist/exec_auth.js';
import { errorCode, errorMessage, RunbookError } from '../../errors.ts';
import { readText } from '../../files.ts';
import type { Dict } from '../../values.ts';
import { dictAt, dictsAt, textAt } from '../objects.ts';
import type { Identity, Login, Settings } from './settings.ts';

export interface Lease {
  readonly identity: Identity;
  /** Milliseconds since the epoch. */
  readonly expires: number;
}

/** A token file is rotated in place, and a provider tracks its own expiry; both are asked again this often. */
const RECHECK_MS = 60_000;

async function runPlugin({ user, cluster, env }: Login, settings: Settings): Promise<Lease> {
  const exec = dictAt(user.fields, 'exec');
  const name = textAt(exec, 'command') ?? '';
  const clusterInfo = {
    server: settings.server,
    'certificate-authority-data': settings.ca && Buffer.from(settings.ca).toString('base64'),
    'insecure-skip-tls-verify': !settings.verify,
    config: dictsAt(cluster, 'extensions').find((each) => each.name === 'client.authentication.k8s.io/exec')?.extension,
  };
  const request = {
    apiVersion: exec.apiVersion,
    kind: 'ExecCredential',
    spec: { interactive: false, cluster: exec.provideClusterInfo ? clusterInfo : undefined },
  };
  const variables = Object.entries({ ...env, KUBERNETES_EXEC_INFO: JSON.stringify(request) });
  const plugin = {
    command: name.includes('/') ? resolve(user.folder, name) : name,
    args: exec.args ?? [],
    env: [...variables.map(([name, value]) => ({ name, value })), ...dictsAt(exec, 'env')],
  };
  const { ExecAuth } = await import('@kubernetes/client-node/dist/exec_auth.js');
  try {
    // The public method hides the expiry, and would run a plugin that states none for every request.
    const { status }: Credential = await new ExecAuth()['getCredential']({ name: user.name, exec: plugin });
    const authorization = status.token && `Bearer ${status.token}`;
    return {
      identity: { authorization, cert: status.clientCertificateData, key: status.clientKeyData },
      expires: Date.parse(status.expirationTimestamp) || Number.POSITIVE_INFINITY,
    };
  } catch (cause) {
    if (errorCode(cause) === 'ENOENT') {
      throw new RunbookError(`The kubeconfig's credential plugin '${name}' was not found`, {
        hint: textAt(exec, 'installHint') ?? 'Install it, or put it on PATH.',
      });
    }
    // A parser's message would quote the output, which may hold a token.
    const unreadable = cause instanceof SyntaxError || cause instanceof TypeError;
    const why = unreadable ? 'it did not print an ExecCredential' : errorMessage(cause).trim();
    throw new RunbookError(`The kubeconfig's credential plugin '${name}' failed: ${why}`, {
      hint: 'Log in again, and check that kubectl works with this context.',
    });
  }
}

async function loadProvider(name: string | undefined): Promise<Authenticator> {
  if (name === 'oidc') return new (await import('@kubernetes/client-node/dist/oidc_auth.js')).OpenIDConnectAuth();
  throw new RunbookError(`The kubeconfig's auth-provider '${name}' is not supported`, {
    hint: "kubectl has dropped it too. Use your cloud's exec credential plugin.",
  });
}

async function askProvider({ user, persist }: Login): Promise<Identity> {
  const authProvider = dictAt(user.fields, 'auth-provider');
  const config = dictAt(authProvider, 'config');
  const before = config['id-token'];
  const provider = await loadProvider(textAt(authProvider, 'name'));
  const request: { headers: Record<string, string> } = { headers: {} };
  try {
    // On a refresh this stores the new tokens in `config`.
    await provider.applyAuthentication({ name: user.name, authProvider } satisfies User, request);
  } catch (cause) {
    throw new RunbookError(`Could not refresh the OIDC token: ${errorMessage(cause)}`, { hint: 'Log in again.' });
  }
  if (persist && user.file && config['id-token'] !== before) await saveTokens(user.file, user.name, config);
  return { authorization: request.headers.Authorization };
}

async function saveTokens(file: string, userName: string, config: Dict): Promise<void> {
  const [{ parseDocument }, { writeFile }] = await Promise.all([import('yaml'), import('node:fs/promises')]);
  const document = parseDocument(readText(file));
  const index = dictsAt(document.toJS() as Dict, 'users').findIndex((user) => user.name === userName);
  for (const token of ['id-token', 'refresh-token']) {
    if (config[token]) document.setIn(['users', index, 'user', 'auth-provider', 'config', token], config[token]);
  }
  await writeFile(file, String(document));
}

export async function logIn(login: Login, settings: Settings, now: number): Promise<Lease> {
  const { fields, folder } = login.user;
  if (fields.exec) return runPlugin(login, settings);
  const tokenFile = textAt(fields, 'tokenFile');
  const identity = tokenFile
    ? { authorization: `Bearer ${readText(resolve(folder, tokenFile)).trim()}` }
    : await askProvider(login);
  return { identity, expires: now + RECHECK_MS };
}
