/** A target as one task uses it. It connects when it is first asked for something. */
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { PassThrough } from 'node:stream';
import { join } from 'shlex';
import type { Content } from '../../module_utils/builtin/content.ts';
import type { ModuleContext } from '../../module_utils/module.ts';
import type { ProcessResult } from '../../module_utils/process.ts';
import { bytesToText } from '../../module_utils/python/bytes.ts';
import type { ExecuteOptions, RemoteFile, RemoteHost } from '../../module_utils/remote.ts';
import { type ModuleCall, Unreachable } from '../executor.ts';
import { readLines } from '../lines.ts';
import type { Bundle } from '../python/worker.ts';
import type { Agent } from './agent.ts';
import { agentFor } from './pool.ts';
import { type Destination, SSH_FAILED, startShell } from './shell.ts';

/** What a process reads only as it starts, so that a fork of the agent cannot be given it. */
const READ_AT_START = /^(?:TZ|PYTHON\w*|(?:DY)?LD_\w+)$/;
const CHUNK_BYTES = 1024 * 1024;

async function* chunksOf(content: Content): AsyncIterable<Buffer> {
  if (!Buffer.isBuffer(content)) return yield* createReadStream(content.file, { highWaterMark: CHUNK_BYTES });
  for (let start = 0; start < content.length; start += CHUNK_BYTES) yield content.subarray(start, start + CHUNK_BYTES);
}

export class AgentHost implements RemoteHost {
  readonly runModule: RemoteHost['runModule'];
  readonly #target: Destination;
  readonly #call: ModuleCall;
  readonly #context: ModuleContext;
  #connecting: Promise<Agent> | undefined;

  constructor(target: Destination, call: ModuleCall, context: ModuleContext, runModule: RemoteHost['runModule']) {
    this.#target = target;
    this.#call = call;
    this.#context = context;
    this.runModule = runModule;
  }

  get remoteTmp(): string {
    return this.#target.access.remoteTmp;
  }

  async env(): Promise<Record<string, string>> {
    return { ...(await (await this.#agent()).hello).env, ...this.#call.environment };
  }

  /** The interpreter of the task's own host, if none was named and this task has used one. */
  async discoveredPython(): Promise<string | undefined> {
    const { interpreter, delegateVariables } = this.#target.access;
    const isFound = interpreter === undefined && delegateVariables === undefined;
    const agent = isFound ? await this.#connecting?.catch(() => undefined) : undefined;
    return (await agent?.hello)?.python;
  }

  probe(path: string, follow: boolean): Promise<RemoteFile | null> {
    return this.#request('probe', { path, follow });
  }

  matches(pattern: string, cwd: string): Promise<boolean> {
    return this.#request('matches', { pattern, cwd });
  }

  async execute(argv: readonly string[], { cwd, input, onLine }: ExecuteOptions): Promise<ProcessResult> {
    const lines = { stdout: new PassThrough(), stderr: new PassThrough() };
    for (const stream of Object.values(lines)) readLines(stream, onLine);
    const params = { argv, env: this.#call.environment, cwd: cwd || null, data: input?.toString('base64') ?? '' };
    const agent = await this.#agent();
    const result = await agent.job('execute', params, this.#context.signal, (stream, data) =>
      lines[stream].write(data),
    );
    await Promise.all(Object.values(lines).map((stream) => once(stream.end('\n'), 'end')));
    return result;
  }

  async withUpload<T>(content: Content, use: (path: string) => Promise<T>): Promise<T> {
    const path = await this.#request<string>('put', { path: null, data: '' });
    try {
      for await (const chunk of chunksOf(content)) {
        this.#context.signal.throwIfAborted();
        await this.#request('put', { path, data: chunk.toString('base64') });
      }
      return await use(path);
    } finally {
      // If this fails, the file goes with the agent's folder.
      this.#request('discard', { path }).catch(() => undefined);
    }
  }

  async *download(path: string): AsyncIterable<Buffer> {
    for (let offset = 0; ; ) {
      this.#context.signal.throwIfAborted();
      const chunk = Buffer.from(await this.#request<string>('get', { path, offset }), 'base64');
      offset += chunk.length;
      yield chunk;
      if (chunk.length < CHUNK_BYTES) return;
    }
  }

  async shell(script: string, input?: Buffer): Promise<ProcessResult> {
    const { name, access } = this.#target;
    const { signal, cwd } = this.#context;
    const useTty = input === undefined && access.ssh?.useTty === true;
    const exported = Object.entries(this.#call.environment).map(([key, value]) => `${key}=${value}`);
    const whole = exported.length > 0 ? join(['env', ...exported, '/bin/sh', '-c', script]) : script;
    const options = { env: this.#call.runEnv, cwd: access.ssh ? access.folder : cwd, signal, useTty };
    const { child, stdout } = await startShell(this.#target, whole, options);
    const chunks = { stdout: [stdout], stderr: [] as Buffer[] };
    for (const stream of ['stdout', 'stderr'] as const)
      child[stream].on('data', (data: Buffer) => chunks[stream].push(data)).resume();
    child.stdin.end(input);
    const stop = (): boolean => child.kill();
    signal.addEventListener('abort', stop);
    await Promise.all([child.exitCode ?? once(child, 'exit'), child.stdout.closed || once(child.stdout, 'close')]);
    await new Promise(setImmediate);
    child.stderr.destroy();
    signal.removeEventListener('abort', stop);
    signal.throwIfAborted();
    const stderr = bytesToText(Buffer.concat(chunks.stderr));
    if (access.ssh && child.exitCode === SSH_FAILED)
      throw new Unreachable(
        `The connection to '${name}' ended during the task, which was not sent again: ${stderr.trim()}`,
      );
    return { code: child.exitCode ?? 1, stdout: bytesToText(Buffer.concat(chunks.stdout)), stderr };
  }

  /** `args` is JSON. */
  async runBundle(bundle: Bundle, args: string): Promise<ProcessResult> {
    const agent = await this.#agent();
    await agent.load(bundle);
    const params = {
      bundle: bundle.name,
      main: bundle.main,
      arguments: args,
      env: this.#call.environment,
    };
    return agent.job('module', params, this.#context.signal);
  }

  #agent(): Promise<Agent> {
    const { environment, runEnv } = this.#call;
    const startEnv = Object.fromEntries(Object.entries(environment).filter(([name]) => READ_AT_START.test(name)));
    this.#connecting ??= agentFor(this.#target, startEnv, runEnv, this.#context);
    return this.#connecting;
  }

  async #request<T>(method: string, params: object): Promise<T> {
    return (await this.#agent()).request<T>(method, params);
  }
}
