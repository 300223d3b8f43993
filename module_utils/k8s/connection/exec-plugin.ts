/** A kubeconfig's exec credential plugin, run as client-go runs it. */
import { resolve } from 'node:path';
import { errorCode, errorMessage, RunbookError } from '../../errors.ts';
import { compactJson } from '../../json.ts';
import type { RunContext } from '../../module.ts';
import { type ProcessResult, runProcess } from '../../process.ts';
import { type UserChannel, userChannel } from '../../user-channel.ts';
import type { Dict, Value } from '../../values.ts';
import { parseYaml } from '../../yaml/parse.ts';
import { dictAt, dictsAt, textAt } from '../objects.ts';
import type { Lease } from './login.ts';
import type { Login, Settings } from './settings.ts';

/** A prompt has no line break, so a line is also shown once the plugin has paused for this long. */
const PROMPT_PAUSE_MS = 200;
/** A plugin has nothing to finish, so one that ignores SIGTERM is not waited for. */
const KILL_AFTER_MS = 1000;

function execInfo({ user, cluster }: Login, settings: Settings, interactive: boolean): string {
  const exec = dictAt(user.fields, 'exec');
  const clusterInfo = {
    server: settings.server,
    'tls-server-name': settings.serverName,
    'insecure-skip-tls-verify': settings.verify ? undefined : true,
    'certificate-authority-data': settings.ca && Buffer.from(settings.ca).toString('base64'),
    'proxy-url': textAt(cluster, 'proxy-url'),
    'disable-compression': settings.uncompressed,
    config: dictsAt(cluster, 'extensions').find((each) => each.name === 'client.authentication.k8s.io/exec')?.extension,
  };
  const spec = { interactive, cluster: exec.provideClusterInfo ? clusterInfo : undefined };
  return compactJson({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec });
}

/** Whether the plugin gets the terminal. */
function isInteractive(exec: Dict, hasTerminal: boolean): boolean {
  const mode = textAt(exec, 'interactiveMode') || 'IfAvailable';
  if (!['Never', 'IfAvailable', 'Always'].includes(mode)) {
    throw new RunbookError(`interactiveMode must be Never, IfAvailable or Always, not '${mode}'`);
  }
  if (mode === 'Always' && !hasTerminal) {
    throw new RunbookError('its interactiveMode is Always, and standard input is not a terminal');
  }
  return mode !== 'Never' && hasTerminal;
}

/** Passes on whole lines where it can, so that a secret is never cut in two before it is masked. */
function lineRelay(user: UserChannel): { add: (text: string) => void; flush: () => void } {
  let partial = '';
  let timer: NodeJS.Timeout | undefined;
  const flush = (): void => {
    clearTimeout(timer);
    if (partial) user.relay(partial);
    partial = '';
  };
  const add = (text: string): void => {
    const lines = (partial + text).split(/\r?\n/);
    partial = lines.pop() ?? '';
    for (const line of lines) user.relay(line);
    clearTimeout(timer);
    timer = setTimeout(flush, PROMPT_PAUSE_MS);
  };
  return { add, flush };
}

/** A kubeconfig that was written by hand may hold a number where it means text. */
function wordOf(value: Value | undefined): string {
  return typeof value === 'string' ? value : compactJson(value ?? '').replaceAll('"', '');
}

function start(name: string, login: Login, settings: Settings, context: RunContext): Promise<ProcessResult> {
  const exec = dictAt(login.user.fields, 'exec');
  const user = context.shared(userChannel);
  const interactive = isInteractive(exec, user.lendTerminal !== undefined);
  const own = Object.fromEntries(dictsAt(exec, 'env').map((entry) => [wordOf(entry.name), wordOf(entry.value)]));
  const relay = lineRelay(user);
  const run = (): Promise<ProcessResult> =>
    runProcess(name.includes('/') ? resolve(login.user.folder, name) : name, [exec.args ?? []].flat().map(wordOf), {
      env: { ...login.env, ...own, KUBERNETES_EXEC_INFO: execInfo(login, settings, interactive) },
      cwd: context.cwd,
      signal: context.signal,
      killAfterMs: KILL_AFTER_MS,
      terminal: interactive ? 'lent' : 'reachable',
      onStderr: relay.add,
    }).finally(relay.flush);
  return interactive && user.lendTerminal ? user.lendTerminal(run) : run();
}

function parseReply(stdout: string): Value {
  try {
    return parseYaml(stdout);
  } catch {
    // The parser's message would quote the output, which may hold a token.
    throw new RunbookError('it did not print an ExecCredential');
  }
}

function leaseOf(stdout: string): Lease {
  const status = dictAt(parseReply(stdout), 'status');
  const [token, cert, key, expiry] = ['token', 'clientCertificateData', 'clientKeyData', 'expirationTimestamp'].map(
    (field) => textAt(status, field) || undefined,
  );
  if (!token && !cert && !key)
    throw new RunbookError('it did not print an ExecCredential with a token or a certificate');
  if (!cert !== !key) throw new RunbookError('it gave only one of a certificate and its key');
  return {
    identity: { authorization: token && `Bearer ${token.trim()}`, cert, key },
    expires: Date.parse(expiry ?? '') || Number.POSITIVE_INFINITY,
    secrets: [token, key].flatMap((secret) => secret?.trim() ?? []),
  };
}

export async function runPlugin(login: Login, settings: Settings, context: RunContext): Promise<Lease> {
  const exec = dictAt(login.user.fields, 'exec');
  const name = textAt(exec, 'command') ?? '';
  if (!name)
    throw new RunbookError(`Invalid kube-config file. The user '${login.user.name}' has an exec with no command`);
  try {
    const { code, stdout, stderr } = await start(name, login, settings, context);
    if (code !== 0) throw new RunbookError(stderr.trim() || `exit code ${code}`);
    return leaseOf(stdout);
  } catch (cause) {
    if (errorCode(cause) === 'ENOENT') {
      throw new RunbookError(`The kubeconfig's credential plugin '${name}' was not found`, {
        notFound: true,
        hint: textAt(exec, 'installHint') ?? 'Install it, or put it on PATH.',
      });
    }
    throw new RunbookError(`The kubeconfig's credential plugin '${name}' failed: ${errorMessage(cause)}`, {
      hint: 'Log in again, and check that kubectl works with this context.',
    });
  }
}
