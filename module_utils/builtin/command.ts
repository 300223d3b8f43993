import { resolve } from 'node:path';
import { errorMessage, ModuleError, RunbookError } from '../errors.ts';
import { isFolder } from '../files.ts';
import { waitBeforeCommand } from '../k8s/read-after-write/commands.ts';
import type { ModuleContext, ModuleResult } from '../module.ts';
import { type ProcessResult, runProcess } from '../process.ts';
import { textToBytes } from '../python/bytes.ts';
import type { RemoteHost } from '../remote.ts';
import type { GroupRules, Params } from '../spec/types.ts';
import { expandGlob } from './glob.ts';
import { outputKeys } from './programs.ts';
import { formatDelta, formatLocalTime } from './times.ts';

/** Documented in docs_fragments/command.yml. */
export const commandSpec = {
  cmd: { type: 'str' },
  argv: { type: 'list', elements: 'str' },
  chdir: { type: 'path' },
  creates: { type: 'path' },
  removes: { type: 'path' },
  stdin: { type: 'str' },
  stdin_add_newline: { type: 'bool', default: true },
  strip_empty_ends: { type: 'bool', default: true },
} as const;

export const commandRules: GroupRules = { mutuallyExclusive: [['cmd', 'argv']], requiredOneOf: [['cmd', 'argv']] };

const NO_SUCH_FILE = 2;

type CommandParams = Params<typeof commandSpec>;

export interface Command {
  /** As the user wrote it, for the result. */
  readonly cmd: string | readonly string[];
  /** The program and its arguments. */
  readonly words: readonly string[];
}

/** Where a command runs. Relative paths start from `cwd`. */
interface Machine {
  readonly cwd: string;
  isFolder(): boolean | Promise<boolean>;
  matches(pattern: string): boolean | Promise<boolean>;
  run(words: readonly string[], input: Buffer | undefined, onLine: (line: string) => void): Promise<ProcessResult>;
}

function thisMachine(chdir: string, context: ModuleContext): Machine {
  const cwd = resolve(context.cwd, chdir);
  const { env, signal } = context;
  return {
    cwd,
    isFolder: () => isFolder(cwd),
    matches: (pattern) => expandGlob(pattern, cwd).length > 0,
    async run([program = '', ...args], input, onLine) {
      await waitBeforeCommand(context);
      return runProcess(program, args, { env, cwd, input, signal, onLine: (text) => onLine(text) });
    },
  };
}

function otherMachine(cwd: string, host: RemoteHost): Machine {
  return {
    cwd,
    isFolder: async () => cwd === '' || (await host.probe(cwd, true))?.type === 'directory',
    matches: (pattern) => host.matches(pattern, cwd),
    run: (words, input, onLine) => host.execute(words, { cwd, input, onLine }),
  };
}

async function reasonToSkip(
  { creates, removes }: CommandParams,
  machine: Machine,
): Promise<{ path: string; state: string } | undefined> {
  if (creates && (await machine.matches(creates))) return { path: creates, state: 'exists' };
  return removes && !(await machine.matches(removes)) ? { path: removes, state: 'does not exist' } : undefined;
}

async function execute(
  { cmd, words }: Command,
  machine: Machine,
  params: CommandParams,
  context: ModuleContext,
): Promise<ModuleResult> {
  const input = params.stdin ? textToBytes(params.stdin + (params.stdin_add_newline ? '\n' : '')) : undefined;
  const started = context.clock.now();
  return context.stream(async (line) => {
    const { code, stdout, stderr } = await machine.run(words, input, line).catch((cause: NodeJS.ErrnoException) => {
      context.signal.throwIfAborted();
      if (cause.errno === undefined && cause instanceof RunbookError) throw cause;
      const rc = Math.abs(cause.errno ?? 257);
      const result = { rc, cmd: words.join(' '), ...outputKeys('', '') };
      const hint =
        rc === NO_SUCH_FILE ? `'${words[0]}' was not found. Install it or correct PATH.` : errorMessage(cause);
      throw new ModuleError('Error executing command.', { cause, hint, result });
    });
    const ended = context.clock.now();
    const trim = (text: string): string => (params.strip_empty_ends ? text.replace(/(?<![\r\n])[\r\n]+$/, '') : text);
    const result = {
      changed: true,
      cmd,
      rc: code,
      ...outputKeys(trim(stdout), trim(stderr)),
      start: formatLocalTime(started),
      end: formatLocalTime(ended),
      delta: formatDelta(ended - started),
    };
    if (code !== 0) throw new ModuleError(context.signal.aborted ? 'interrupted' : 'non-zero return code', { result });
    return { ...result, msg: '' };
  });
}

/** Everything that command and shell share: the guards, check mode and the result. */
export async function runCommand(
  command: Command,
  params: CommandParams,
  context: ModuleContext,
  host?: RemoteHost,
): Promise<ModuleResult> {
  const idle = { changed: false, cmd: command.cmd, rc: 0, ...outputKeys('', ''), start: null, end: null, delta: null };
  if (!(params.argv?.length || params.cmd?.trim()))
    throw new ModuleError('no command given', { result: { ...idle, rc: 256 } });
  const machine = host ? otherMachine(params.chdir ?? '', host) : thisMachine(params.chdir ?? '', context);
  // In check mode an earlier task may only have pretended to make the folder.
  if (!(await machine.isFolder()) && !context.checkMode) {
    throw new ModuleError('Unable to change directory before execution.', {
      hint: `${machine.cwd} is not a folder.`,
      result: { ...idle, rc: null },
    });
  }
  const skip = await reasonToSkip(params, machine);
  if (skip) {
    const msg = `${context.checkMode ? 'Would' : 'Did'} not run command since '${skip.path}' ${skip.state}`;
    return { ...idle, ...outputKeys(`skipped, since ${skip.path} ${skip.state}`, ''), msg };
  }
  if (!context.checkMode) return execute(command, machine, params, context);
  const verdict = params.creates || params.removes ? { changed: true } : { skipped: true };
  return { ...idle, ...verdict, msg: 'Command would have run if not in check mode' };
}
