import { chmodSync, chownSync, copyFileSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { errorCode, ModuleError } from '../errors.ts';
import type { RunContext } from '../module.ts';
import { type ProcessResult, runProcess } from '../process.ts';
import { type Attributes, applyAttributes } from './attributes.ts';
import type { Content } from './content.ts';
import { PERMISSION_BITS } from './modes.ts';
import { statsOf, temporaryRoot, withTemporaryFolder } from './paths.ts';
import { outputKeys, splitWords } from './programs.ts';
import { formatLocalTime } from './times.ts';

/** Documented in docs_fragments/files_write.yml. */
export const writeSpec = {
  backup: { type: 'bool', default: false },
  validate: { type: 'str' },
} as const;

export interface WriteOptions extends Attributes {
  readonly backup?: boolean | undefined;
  readonly validate?: string | undefined;
  readonly unsafe_writes?: boolean | undefined;
}

/** The `validate` command did not accept the new content. */
export class RejectedContent extends ModuleError {
  readonly outcome: ProcessResult;

  constructor(outcome: ProcessResult) {
    super('failed to validate', {
      result: { exit_status: outcome.code, ...outputKeys(outcome.stdout, outcome.stderr) },
    });
    this.outcome = outcome;
  }
}

/** What a mount point or a folder that we may not write to gives. */
const notReplaceable = ['EACCES', 'EPERM', 'EBUSY', 'EROFS', 'ETXTBSY', 'EXDEV'];

async function validate(command: string, file: string, { env, cwd, signal }: RunContext): Promise<void> {
  if (!command.includes('%s')) throw new ModuleError(`validate must contain %s: ${command}`);
  const fill = (word: string): string => word.replace(/%[s%]/g, (mark) => (mark === '%s' ? file : '%'));
  const [program = '', ...args] = (await splitWords(command)).map(fill);
  const outcome = await runProcess(program, args, { env, cwd, signal });
  if (outcome.code !== 0) throw new RejectedContent(outcome);
}

/** Writes the new file in a private folder, with the attributes of the old one and then those asked for. */
async function stage(
  folder: string,
  path: string,
  content: Content,
  options: WriteOptions,
  context: RunContext,
): Promise<string> {
  const staged = join(folder, basename(path));
  if (Buffer.isBuffer(content)) writeFileSync(staged, content);
  else copyFileSync(content.file, staged);
  const old = statsOf(path, true);
  try {
    if (old) chownSync(staged, old.uid, old.gid);
  } catch (error) {
    // Only root can give a file away, and in a container only to an owner that exists there.
    if (errorCode(error) !== 'EPERM' && errorCode(error) !== 'EINVAL') throw error;
  }
  chmodSync(staged, old?.isFile() ? old.mode & PERMISSION_BITS : 0o666 & ~process.umask());
  applyAttributes(staged, options, false);
  if (options.validate) await validate(options.validate, staged, context);
  return staged;
}

function backUp(path: string, context: RunContext): string {
  const stamp = formatLocalTime(context.clock.now()).slice(0, 19).replace(' ', '@');
  // Ansible puts a process id here. One process runs all our tasks, so count on from it to a free name.
  for (let number = process.pid; ; number++) {
    const backup = `${path}.${number}.${stamp}~`;
    if (statsOf(backup)) continue;
    copyFileSync(path, backup);
    return backup;
  }
}

/** Replaces a file in one step, so that a reader sees the old content or the new. Gives the name of any backup. */
export async function writeFile(
  path: string,
  content: Content,
  options: WriteOptions,
  context: RunContext,
): Promise<string | undefined> {
  const old = statsOf(path, true);
  let backup: string | undefined;
  const prepare = async (folder: string): Promise<string> => {
    const staged = await stage(folder, path, content, options, context);
    if (options.backup && old?.isFile()) backup ??= backUp(path, context);
    return staged;
  };
  // A device such as /dev/null is written to, never replaced.
  if (!old || old.isFile() || old.isDirectory()) {
    try {
      await withTemporaryFolder(dirname(path), async (folder) => renameSync(await prepare(folder), path));
      return backup;
    } catch (cause) {
      const code = errorCode(cause);
      if (cause instanceof ModuleError || !code) throw cause;
      const couldOverwrite = old !== undefined && notReplaceable.includes(code);
      if (!couldOverwrite || !options.unsafe_writes) {
        const hint = couldOverwrite ? 'If only the file itself is writable, set unsafe_writes: true.' : undefined;
        throw new ModuleError(`Could not write ${path}: ${(cause as Error).message.replace(/(, mkdtemp)? '.*/s, '')}`, {
          cause,
          hint,
        });
      }
    }
  }
  await withTemporaryFolder(temporaryRoot(context), async (folder) =>
    writeFileSync(path, readFileSync(await prepare(folder))),
  );
  applyAttributes(path, options, false);
  return backup;
}
