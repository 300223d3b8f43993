import { resolve } from 'node:path';
import { errorMessage, ModuleError, RunbookError } from '../errors.ts';
import { isFolder } from '../files.ts';
import { waitBeforeCommand } from '../k8s/read-after-write/commands.ts';
import type { ModuleContext, ModuleResult } from '../module.ts';
import { runProcess } from '../process.ts';
import { textToBytes } from '../python/bytes.ts';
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

type CommandParams = Params<typeof commandSpec>;

export interface Command {
  /** As the user wrote it, for the result. */
  readonly cmd: string | readonly string[];
  /** The program and its arguments. */
  readonly words: readonly string[];
}

function reasonToSkip({ creates, removes }: CommandParams, cwd: string): { path: string; state: string } | undefined {
  if (creates && expandGlob(creates, cwd).length > 0) return { path: creates, state: 'exists' };
  return removes && expandGlob(removes, cwd).length === 0 ? { path: removes, state: 'does not exist' } : undefined;
}

async function execute(
  { cmd, words }: Command,
  cwd: string,
  params: CommandParams,
  context: ModuleContext,
): Promise<ModuleResult> {
  const [program = '', ...args] = words;
  const input = params.stdin ? textToBytes(params.stdin + (params.stdin_add_newline ? '\n' : '')) : undefined;
  await waitBeforeCommand(context);
  const started = context.clock.now();
  return context.stream(async (line) => {
    const options = { env: context.env, cwd, input, signal: context.signal, onLine: (text: string) => line(text) };
    const { code, stdout, stderr } = await runProcess(program, args, options).catch((cause: NodeJS.ErrnoException) => {
      context.signal.throwIfAborted();
      if (cause instanceof RunbookError) throw cause;
      const result = { rc: Math.abs(cause.errno ?? 257), cmd: words.join(' '), ...outputKeys('', '') };
      const hint =
        cause.code === 'ENOENT' ? `'${program}' was not found. Install it or correct PATH.` : errorMessage(cause);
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
): Promise<ModuleResult> {
  const idle = { changed: false, cmd: command.cmd, rc: 0, ...outputKeys('', ''), start: null, end: null, delta: null };
  if (!(params.argv?.length || params.cmd?.trim()))
    throw new ModuleError('no command given', { result: { ...idle, rc: 256 } });
  const cwd = resolve(context.cwd, params.chdir ?? '');
  // In check mode an earlier task may only have pretended to make the folder.
  if (!isFolder(cwd) && !context.checkMode) {
    throw new ModuleError('Unable to change directory before execution.', {
      hint: `${cwd} is not a folder.`,
      result: { ...idle, rc: null },
    });
  }
  const skip = reasonToSkip(params, cwd);
  if (skip) {
    const msg = `${context.checkMode ? 'Would' : 'Did'} not run command since '${skip.path}' ${skip.state}`;
    return { ...idle, ...outputKeys(`skipped, since ${skip.path} ${skip.state}`, ''), msg };
  }
  if (!context.checkMode) return execute(command, cwd, params, context);
  const verdict = params.creates || params.removes ? { changed: true } : { skipped: true };
  return { ...idle, ...verdict, msg: 'Command would have run if not in check mode' };
}
