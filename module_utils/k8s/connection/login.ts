/** Credentials that expire, fetched by @kubernetes/client-node. Its index is slow to load, so each part is loaded alone. */
import { type SpawnOptions, spawn } from 'node:child_process';
import { resolve } from 'node:path';
import type { Credential } from '@kubernetes/client-node/dist/exec_auth.js';
import { errorCode, errorMessage, RunbookError } from '../../errors.ts';
import { readText } from '../../files.ts';
import type { RunContext } from '../../module.ts';
import { dictAt, dictsAt, textAt } from '../objects.ts';
import type { Identity, Login, Settings } from './settings.ts';

export interface Lease {
  readonly identity: Identity;
  /** Milliseconds since the epoch. */
  readonly expires: number;
  /** What must not be shown. */
  readonly secrets: readonly string[];
}

/** A token file is rotated in place, and a provider tracks its own expiry; both are asked again this often. */
const RECHECK_MS = 60_000;

async function runPlugin({ user, cluster, env }: Login, settings: Settings, signal: AbortSignal): Promise<Lease> {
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
  const auth = new ExecAuth();
  auth['execFn'] = (command: string, args: string[], options: SpawnOptions) =>
    spawn(command, args, { ...options, signal });
  try {
    // The public method hides the expiry, and would run a plugin that states none for every request.
    const { status }: Credential = await auth['getCredential']({ name: user.name, exec: plugin });
    const authorization = status.token && `Bearer ${status.token}`;
    return {
      identity: { authorization, cert: status.clientCertificateData, key: status.clientKeyData },
      expires: Date.parse(status.expirationTimestamp) || Number.POSITIVE_INFINITY,
      secrets: [status.token, status.clientKeyData].filter(Boolean),
    };
  } catch (cause) {
    if (errorCode(cause) === 'ENOENT') {
      throw new RunbookError(`The kubeconfig's credential plugin '${name}' was not found`, {
        notFound: true,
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

export async function logIn(login: Login, settings: Settings, context: RunContext): Promise<Lease> {
  const { fields, folder } = login.user;
  if (fields.exec) return runPlugin(login, settings, context.signal);
  const [tokenFile, provider] = [textAt(fields, 'tokenFile'), textAt(fields, 'auth-provider', 'name')];
  if (!tokenFile && provider !== 'oidc') {
    throw new RunbookError(`The kubeconfig's auth-provider '${provider}' is not supported`, {
      hint: "kubectl has dropped it too. Use your cloud's exec credential plugin.",
    });
  }
  const identity = tokenFile
    ? { authorization: `Bearer ${readText(resolve(folder, tokenFile)).trim()}` }
    : await (await import('./oidc.ts')).askProvider(login, context);
  return {
    identity,
    expires: context.clock.now() + RECHECK_MS,
    secrets: identity.authorization?.split(' ').slice(1) ?? [],
  };
}
