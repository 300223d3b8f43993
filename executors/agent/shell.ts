/** Starts a script on a target, and gets past the login and the change of user. */
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { systemClock } from '../../module_utils/clock.ts';
import { errorMessage, ModuleError } from '../../module_utils/errors.ts';
import type { Environment } from '../../module_utils/files.ts';
import { type Access, type Become, type Target, Unreachable } from '../executor.ts';
import { asUser, PASSWORD_PROMPT, sshCommand } from './command-line.ts';

export type Destination = Target & { readonly access: Access };

/** `sudo` or `su` insists on a terminal, which only Ansible's own connection gives to a module. */
export class NeedsTerminal extends Error {}

export interface ShellOptions {
  readonly env: Environment;
  readonly cwd: string;
  readonly signal: AbortSignal;
  readonly useTty?: boolean;
}

export interface Shell {
  readonly child: ChildProcessWithoutNullStreams;
  /** What the script has printed so far. Both streams are paused. */
  readonly stdout: Buffer;
}

/** What ssh exits with when it has no connection. */
export const SSH_FAILED = 255;

function becomeFailure({ method, user, password }: Become, said: string): Error {
  if (/must have a tty|must be run from a terminal/.test(said)) return new NeedsTerminal(said);
  if (password === undefined && /password is required/.test(said)) return new ModuleError(`Missing ${method} password`);
  if (/Authentication failure|incorrect password|Sorry/i.test(said))
    return new ModuleError(`Incorrect ${method} password`);
  return new ModuleError(`Could not become the user '${user}': ${said}`);
}

function isPrompt({ method }: Become, text: string): boolean {
  // su words its prompt in the host's language.
  return method === 'sudo' ? text.endsWith(PASSWORD_PROMPT) : /[^\n][:\uff1a] ?$/.test(text);
}

function handshake(
  child: ChildProcessWithoutNullStreams,
  access: Access,
  mark: string,
  signal: AbortSignal,
): Promise<Buffer> {
  const { become, timeoutSeconds, ssh } = access;
  const heard = { stdout: '', stderr: '' };
  let answered = false;
  let timer: NodeJS.Timeout | undefined;
  return new Promise<Buffer>((resolve, reject) => {
    const isConnected = (): boolean => heard.stdout.includes(`${mark}-connected`);
    const said = (): string =>
      `${Buffer.from(heard.stderr, 'latin1').toString()}${heard.stdout.split(`${mark}-connected`)[1] ?? ''}`.trim();
    const end = (error: unknown, rest?: Buffer): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', onAbort);
      child.off('close', onClose);
      for (const stream of [child.stdout, child.stderr]) stream.removeAllListeners('data').pause();
      if (rest) return resolve(rest);
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
      child.kill();
      reject(error);
    };
    const onAbort = (): void => end(signal.reason);
    const onClose = (): void => {
      if (become && isConnected()) end(becomeFailure(become, said()));
      else end(new Unreachable(ssh ? `Failed to connect to the host via ssh: ${said()}` : said()));
    };
    const answer = ({ method, password }: Become): void => {
      if (password === undefined) return end(new ModuleError(`Missing ${method} password`));
      if (answered) return end(new ModuleError(`Incorrect ${method} password`));
      answered = true;
      child.stdin.write(`${password}\n`);
    };
    const hear = (stream: 'stdout' | 'stderr', data: Buffer): void => {
      heard[stream] += data.toString('latin1');
      const started = new RegExp(`${mark}-started\r?\n`).exec(heard.stdout);
      if (started) return end(undefined, Buffer.from(heard.stdout.slice(started.index + started[0].length), 'latin1'));
      if (!become || !isConnected()) return;
      const late = new ModuleError(
        `Timeout (${timeoutSeconds + 2}s) waiting for privilege escalation prompt: ${said()}`,
      );
      timer ??= setTimeout(() => end(late), (timeoutSeconds + 2) * 1000);
      for (const each of ['stdout', 'stderr'] as const) {
        if (!isPrompt(become, Buffer.from(heard[each], 'latin1').toString())) continue;
        heard[each] += '\n';
        answer(become);
      }
    };
    signal.addEventListener('abort', onAbort);
    child.on('close', onClose);
    child.on('error', (cause) =>
      end(new Unreachable(`Could not start ${child.spawnfile}: ${errorMessage(cause)}`, { cause })),
    );
    for (const stream of ['stdout', 'stderr'] as const) child[stream].on('data', (data: Buffer) => hear(stream, data));
  });
}

function open(
  { access }: Destination,
  script: string,
  { env, cwd, signal, useTty = false }: ShellOptions,
): Promise<Shell> {
  const { ssh, become, timeoutSeconds } = access;
  const mark = `runbook-${randomBytes(8).toString('hex')}`;
  // Split by quotes, so that an error which repeats the command is not taken for the mark.
  const inner = `echo ${mark}-''started; ${script}`;
  const whole = `echo ${mark}-''connected; ${become ? `exec ${asUser(become, inner)}` : inner}`;
  const [program = '', ...args] = ssh ? sshCommand(ssh, timeoutSeconds, useTty, whole) : ['/bin/sh', '-c', whole];
  signal.throwIfAborted();
  // ssh keeps the terminal, to ask about a host key or a passphrase.
  const child = spawn(program, args, { env, cwd, detached: !ssh });
  child.stdin.on('error', () => {});
  return handshake(child, access, mark, signal).then((stdout) => ({ child, stdout }));
}

/** Only connecting is tried again: nothing of the script has run by then. */
export async function startShell(target: Destination, script: string, options: ShellOptions): Promise<Shell> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await open(target, script, options);
    } catch (error) {
      if (!(error instanceof Unreachable) || attempt >= (target.access.ssh?.retries ?? 0)) throw error;
      await systemClock.sleep(Math.min(2 ** attempt - 1, 30) * 1000, options.signal);
    }
  }
}
