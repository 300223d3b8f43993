import { lstatSync, readdirSync, realpathSync, type Stats } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileTask } from '../../module_utils/builtin/attributes.ts';
import { checksumOf, decodeFile } from '../../module_utils/builtin/content.ts';
import { splitLines } from '../../module_utils/builtin/edit.ts';
import { matchesGlob } from '../../module_utils/builtin/glob.ts';
import { PERMISSION_BITS, resolveMode } from '../../module_utils/builtin/modes.ts';
import { checksumAlgorithmOption, describeStats } from '../../module_utils/builtin/status.ts';
import { errorMessage, ModuleError } from '../../module_utils/errors.ts';
import { isFolder, readBytes } from '../../module_utils/files.ts';
import { defineModule } from '../../module_utils/module.ts';
import { compileRegex } from '../../module_utils/python/regex.ts';
import type { Params } from '../../module_utils/spec/types.ts';
import { dictFrom } from '../../module_utils/values.ts';

const spec = {
  paths: { type: 'list', elements: 'path', required: true, aliases: ['name', 'path'] },
  patterns: { type: 'list', elements: 'str', default: [], aliases: ['pattern'] },
  excludes: { type: 'list', elements: 'str', aliases: ['exclude'] },
  use_regex: { type: 'bool', default: false },
  contains: { type: 'str' },
  read_whole_file: { type: 'bool', default: false },
  encoding: { type: 'str' },
  file_type: { type: 'str', default: 'file', choices: ['any', 'directory', 'file', 'link'] },
  age: { type: 'str' },
  age_stamp: { type: 'str', default: 'mtime', choices: ['atime', 'ctime', 'mtime'] },
  size: { type: 'str' },
  mode: { type: 'raw' },
  exact_mode: { type: 'bool', default: true },
  recurse: { type: 'bool', default: false },
  depth: { type: 'int' },
  hidden: { type: 'bool', default: false },
  follow: { type: 'bool', default: false },
  limit: { type: 'int' },
  get_checksum: { type: 'bool', default: false },
  checksum_algorithm: checksumAlgorithmOption,
} as const;

type FindParams = Params<typeof spec>;

interface FoundFile {
  readonly name: string;
  /** Under the search path as the user wrote it. */
  readonly shown: string;
  readonly path: string;
  readonly stats: Stats;
}

const units: Readonly<Record<'age' | 'size', Readonly<Record<string, number>>>> = {
  age: { '': 1, s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 },
  size: { '': 1, b: 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, t: 2 ** 40 },
};

/** `5m` means at least five, and `-5m` at most. */
function threshold(option: 'age' | 'size', text: string | undefined): (amount: number) => boolean {
  if (text === undefined) return () => true;
  const [, number, unit = '?'] = /^(-?\d+)([a-z]?)$/.exec(text.toLowerCase()) ?? [];
  const bound = Number(number) * (units[option][unit] ?? Number.NaN);
  if (Number.isNaN(bound))
    throw new ModuleError(`failed to process ${option}`, { hint: `'${text}' is not a whole number with a unit.` });
  return (amount) => (bound >= 0 ? amount >= bound : amount <= -bound);
}

async function holdsText(
  path: string,
  { contains, read_whole_file, encoding }: FindParams,
  signal: AbortSignal,
): Promise<boolean> {
  if (contains === undefined) return true;
  const text = (encoding ? decodeFile(path, encoding) : readBytes(path).toString()).replace(/^\ufeff|\r(?=\n)/g, '');
  const pattern = compileRegex(contains, { signal });
  return (await (read_whole_file ? pattern.testEach([text]) : pattern.testEach(splitLines(text), 'start'))).includes(
    true,
  );
}

function createFilter(params: FindParams, now: number, signal: AbortSignal): (entry: FoundFile) => Promise<boolean> {
  const [oldEnough, largeEnough] = [threshold('age', params.age), threshold('size', params.size)];
  const mode = params.mode === undefined ? undefined : resolveMode(params.mode, 0, false);
  const matcher = (given: readonly string[]): ((name: string) => Promise<boolean>) => {
    if (!params.use_regex) return async (name) => given.some((pattern) => matchesGlob(name, pattern));
    const regexes = given.map((pattern) => compileRegex(pattern, { signal }));
    return async (name) => {
      for (const regex of regexes) if (await regex.match(name)) return true;
      return false;
    };
  };
  const [isIncluded, isExcluded] = [matcher(params.patterns), matcher(params.excludes ?? [])];
  if (params.contains !== undefined) compileRegex(params.contains);
  return async ({ name, path, stats }) => {
    const types = { any: true, directory: stats.isDirectory(), file: stats.isFile(), link: stats.isSymbolicLink() };
    return (
      types[params.file_type] &&
      (params.hidden || !name.startsWith('.')) &&
      (params.patterns.length === 0 || (await isIncluded(name))) &&
      !(await isExcluded(name)) &&
      oldEnough((now - stats[`${params.age_stamp}Ms`]) / 1000) &&
      (mode === undefined ||
        (params.exact_mode ? (stats.mode & PERMISSION_BITS) === mode : (stats.mode & mode) !== 0)) &&
      (!stats.isFile() || largeEnough(stats.size)) &&
      (params.file_type !== 'file' || (await holdsText(path, params, signal)))
    );
  };
}

export default defineModule({
  name: 'find',
  spec,
  checkMode: 'full',
  run: fileTask(async (params, context) => {
    if (params.limit !== undefined && params.limit <= 0)
      throw new ModuleError(`limit cannot be ${params.limit} (use None for unlimited)`);
    const wanted = createFilter(params, context.clock.now(), context.signal);
    const files: object[] = [];
    const skipped = new Map<string, string>();
    let examined = 0;

    async function attempt(shown: string, action: () => Promise<void>): Promise<void> {
      try {
        await action();
      } catch (error) {
        context.signal.throwIfAborted();
        skipped.set(shown, errorMessage(error));
        context.warn(`Skipped '${shown}': ${errorMessage(error)}`);
      }
    }

    /** `parents` holds the real folders above, so that a link back to one of them is not followed for ever. */
    async function search(shownFolder: string, folder: string, parents: readonly string[]): Promise<void> {
      if (!isFolder(folder)) throw new Error(`'${shownFolder}' is not a directory`);
      const real = realpathSync(folder);
      if (parents.includes(real)) return;
      const below: FoundFile[] = [];
      for (const name of readdirSync(folder)) {
        if (files.length === params.limit) return;
        examined++;
        const [shown, path] = [join(shownFolder, name), join(folder, name)];
        await attempt(shown, async () => {
          const entry = { name, shown, path, stats: lstatSync(path) };
          if (params.follow ? isFolder(path) : entry.stats.isDirectory()) below.push(entry);
          if (!(await wanted(entry))) return;
          const summed = params.get_checksum && entry.stats.isFile();
          files.push({
            ...describeStats(shown, entry.stats),
            ...(summed && { checksum: checksumOf({ file: path }, params.checksum_algorithm) }),
          });
        });
      }
      if (!params.recurse || parents.length + 1 === params.depth) return;
      for (const { shown, path } of below) await attempt(shown, () => search(shown, path, [...parents, real]));
    }

    for (const shown of params.paths) await attempt(shown, () => search(shown, resolve(context.cwd, shown), []));
    const complete = skipped.size === 0 ? 'All paths examined' : 'Not all paths examined, check warnings for details';
    const msg = files.length === params.limit ? 'Limit of matches reached' : complete;
    return { files, matched: files.length, examined, skipped_paths: dictFrom(skipped), msg };
  }),
});
