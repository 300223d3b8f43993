/** The client of agent.py: one Python process on a host, which serves many requests at once. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { uptime } from '../../module_utils/clock.ts';
import { ModuleError, RunbookError } from '../../module_utils/errors.ts';
import { limits } from '../../module_utils/limits.ts';
import { packageRoot } from '../../module_utils/package-root.ts';
import type { ProcessResult } from '../../module_utils/process.ts';
import { bytesToText } from '../../module_utils/python/bytes.ts';
import { Unreachable } from '../executor.ts';
import { keepTail, readLines } from '../lines.ts';
import type { Bundle } from '../python/worker.ts';
import { pythonCommand } from './command-line.ts';
import { type Destination, type Shell, type ShellOptions, SSH_FAILED, startShell } from './shell.ts';

type Stream = 'stdout' | 'stderr';

interface Reply {
  readonly id: number;
  readonly result?: unknown;
  readonly error?: string;
  readonly errno?: number | null;
  readonly stream?: Stream;
  readonly data?: string;
}

interface Pending {
  readonly resolve: (result: unknown) => void;
  readonly reject: (error: unknown) => void;
  readonly onData?: ((stream: Stream, data: Buffer) => void) | undefined;
}

/** A system call failed on the host. */
export class HostError extends ModuleError {
  errno: number | undefined;
}

const READY = 'runbook-agent-ready';
const NOT_FOUND = 127;
/** How long an agent may take to end its jobs and remove its files. */
const STOP_MILLISECONDS = 3000;

export class Agent {
  /** Its environment and interpreter. Rejects if Python does not start. */
  readonly hello: Promise<{ readonly env: Record<string, string>; readonly python: string }>;
  isOpen = true;
  lastHeard = uptime();
  readonly #child: Shell['child'];
  readonly #ended: Promise<unknown>;
  readonly #pending = new Map<number, Pending>();
  readonly #bundles = new Map<string, Promise<unknown>>();
  #lastId = 0;
  #failure: RunbookError | undefined;

  constructor({ child }: Shell, program: Buffer, target: Destination) {
    this.#child = child;
    const lastWords = keepTail(child.stderr.resume());
    let isReady = false;
    const ready = new Promise((resolve, reject) => this.#pending.set(0, { resolve, reject }));
    readLines(child.stdout.resume(), (line) => {
      if (isReady) return this.#receive(line);
      isReady = line === READY;
      if (isReady) this.#receive('{"id": 0}');
    });
    // A master that ssh leaves behind holds stderr open, so `close` might never come.
    this.#ended = Promise.all([child.exitCode ?? once(child, 'exit'), once(child.stdout, 'close')]).then(async () => {
      await new Promise(setImmediate);
      this.isOpen = false;
      this.#failure = whyEnded(target, isReady, child.exitCode, lastWords());
      for (const { reject } of this.#pending.values()) reject(this.#failure);
      child.stderr.destroy();
    });
    child.stdin.write(program);
    this.hello = ready.then(() => this.request('hello', {}));
  }

  request<T>(method: string, params: object, onData?: Pending['onData']): Promise<T> {
    const id = ++this.#lastId;
    return new Promise<unknown>((resolve, reject) => {
      if (this.#failure) return reject(this.#failure);
      this.#pending.set(id, { resolve, reject, onData });
      this.#child.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
    }) as Promise<T>;
  }

  /** Runs a program or a module. On abort it gets SIGTERM, and is waited for. */
  async job(method: string, params: object, signal: AbortSignal, onData?: Pending['onData']): Promise<ProcessResult> {
    signal.throwIfAborted();
    const chunks: Record<Stream, Buffer[]> = { stdout: [], stderr: [] };
    let size = 0;
    const job = this.#lastId + 1;
    const cancel = (): void => void this.request('cancel', { job }).catch(() => undefined);
    const running = this.request<number>(method, params, (stream, data) => {
      size += data.length;
      if (size > limits.processOutputLength) return cancel();
      chunks[stream].push(data);
      onData?.(stream, data);
    });
    signal.addEventListener('abort', cancel);
    const code = await running.finally(() => signal.removeEventListener('abort', cancel));
    if (size > limits.processOutputLength) {
      const limit = `${limits.processOutputLength / 1024 / 1024} MiB`;
      throw new RunbookError(`The output is past the limit of ${limit}`, { hint: 'Send it to a file.' });
    }
    return {
      code,
      stdout: bytesToText(Buffer.concat(chunks.stdout)),
      stderr: bytesToText(Buffer.concat(chunks.stderr)),
    };
  }

  /** Sends a bundle, the first time that it is needed. */
  load({ name, data }: Bundle): Promise<unknown> {
    const loading = this.#bundles.get(name) ?? this.request('load', { name, data });
    this.#bundles.set(name, loading);
    return loading;
  }

  async close(): Promise<void> {
    this.isOpen = false;
    this.#child.stdin.end();
    const timer = setTimeout(() => {
      this.#child.kill();
      this.#child.stdout.destroy();
    }, STOP_MILLISECONDS);
    await this.#ended;
    clearTimeout(timer);
  }

  #receive(line: string): void {
    this.lastHeard = uptime();
    let reply: Reply;
    try {
      reply = JSON.parse(line) as Reply;
    } catch {
      // Something that the login started is printing, and may have broken a reply in two.
      return void this.close();
    }
    const { id, result, error, errno, stream, data = '' } = reply;
    const pending = this.#pending.get(id);
    if (stream) return pending?.onData?.(stream, Buffer.from(data, 'base64'));
    this.#pending.delete(id);
    if (error === undefined) pending?.resolve(result);
    else pending?.reject(Object.assign(new HostError(error), { errno: errno ?? undefined }));
  }
}

function whyEnded({ name, access }: Destination, wasReady: boolean, code: number | null, said: string): RunbookError {
  if (access.ssh && (wasReady || code === SSH_FAILED)) {
    return new Unreachable(
      `The connection to '${name}' ended during the task, which was not sent again${said && `: ${said}`}`,
    );
  }
  if (wasReady) return new ModuleError('The Python process ended unexpectedly', { result: { exception: said } });
  const python = access.interpreter === undefined ? 'No Python 3' : `The Python ${access.interpreter}`;
  const hint =
    'Install Python 3.7 or later there, or set ansible_python_interpreter. The raw and script modules need none.';
  const result = { rc: code, module_stdout: '', module_stderr: said };
  if (code !== NOT_FOUND)
    return new ModuleError(`Python did not start on '${name}': ${said.split('\n').at(-1)}`, { hint, result });
  return new ModuleError(`${python} was ${access.interpreter === undefined ? '' : 'not '}found on '${name}'`, {
    hint,
    result,
  });
}

/** `startEnv` holds the variables that Python reads only as it starts. */
export async function startAgent(
  target: Destination,
  startEnv: Record<string, string>,
  options: ShellOptions,
): Promise<Agent> {
  const program = readFileSync(join(packageRoot, 'executors/agent/agent.py'));
  // With -c the current folder comes first in the path, where a file could stand in for a library.
  const boot = `import sys;sys.path[:]=filter(None,sys.path);exec(sys.stdin.buffer.read(${program.length}))`;
  const shell = await startShell(target, pythonCommand(target.access.interpreter, startEnv, boot), options);
  const agent = new Agent(shell, program, target);
  await agent.hello;
  return agent;
}
