import { readlinkSync, realpathSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ModuleError } from '../../errors.ts';
import { createFolder, isFolder } from '../../files.ts';
import type { RunContext } from '../../module.ts';
import { type Attributes, applyAttributes, type FileParams, hasChanges } from '../attributes.ts';
import { checksumAt, checksumOf } from '../content.ts';
import { resolveMode } from '../modes.ts';
import { isInside, statsOf } from '../paths.ts';
import { writeFile } from '../write.ts';
import type { Placement } from './select.ts';

export interface InstallOptions extends FileParams {
  readonly keep_newer: boolean;
  readonly keepOwners: boolean;
  readonly keepModes: boolean;
}

/** As with tar, only root gets the archive's owners and set-id bits, and the umask applies to anyone else. */
function attributesOf(entry: Placement, options: InstallOptions): Attributes {
  const isRoot = process.getuid?.() === 0;
  const isDirectory = entry.type === 'directory';
  const own =
    isRoot && options.keepModes && entry.mode !== undefined
      ? entry.mode
      : (entry.mode ?? (isDirectory ? 0o777 : 0o666)) & 0o777 & ~process.umask();
  const owners = isRoot && options.keepOwners ? entry : undefined;
  return {
    mode: options.mode === undefined ? own : resolveMode(options.mode, own, isDirectory),
    owner: options.owner ?? owners?.owner,
    group: options.group ?? owners?.group,
  };
}

/** A link that is already in the destination may lead out of it. */
function checkContained(dest: string, entry: Placement): void {
  let folder = join(dest, entry.type === 'directory' ? entry.path : dirname(entry.path));
  while (!statsOf(folder)) folder = dirname(folder);
  if (!statsOf(folder, true) || !isInside(dest, realpathSync(folder))) {
    throw new ModuleError(
      `Refusing to unpack: '${entry.name}' would be written through ${folder}, which leads outside ${dest}`,
    );
  }
}

function isCurrent(path: string, entry: Placement): boolean {
  const stats = statsOf(path);
  if (entry.type === 'directory') return isFolder(path);
  if (entry.type === 'symlink') return stats?.isSymbolicLink() === true && readlinkSync(path) === entry.source;
  return stats?.isFile() === true && checksumAt(path) === checksumOf({ file: entry.source });
}

async function create(path: string, entry: Placement, options: InstallOptions, context: RunContext): Promise<void> {
  createFolder(entry.type === 'directory' ? path : dirname(path));
  if (entry.type === 'directory') return;
  if (entry.type === 'symlink' || !statsOf(path)?.isFile()) rmSync(path, { force: true });
  if (entry.type === 'symlink') return symlinkSync(entry.source, path);
  await writeFile(
    path,
    { file: entry.source },
    { ...attributesOf(entry, options), unsafe_writes: options.unsafe_writes },
    context,
  );
  if (entry.modified) utimesSync(path, entry.modified, entry.modified);
}

/**
 * The folders that take the task's mode and owners but never the archive's: the destination, if the archive has an entry
 * for it, and top folders that have no entry.
 */
function impliedFolders(dest: string, entries: readonly Placement[]): string[] {
  const named = new Set(entries.map(({ path }) => path));
  const tops = new Set(entries.map(({ path }) => path.replace(/\/.*/s, '')));
  return [...tops].filter((top) => (top === '' || !named.has(top)) && statsOf(join(dest, top))?.isDirectory());
}

/** Makes the destination hold the entries, and gives the paths of those that it had to write or adjust. */
export async function installEntries(
  folder: string,
  entries: readonly Placement[],
  options: InstallOptions,
  context: RunContext,
): Promise<string[]> {
  const dest = realpathSync(folder);
  for (const entry of entries) checkContained(dest, entry);
  const isKept = ({ path, type, modified }: Placement): boolean =>
    options.keep_newer &&
    type === 'file' &&
    (statsOf(join(dest, path))?.mtimeMs ?? 0) > (modified?.getTime() ?? Infinity);
  const wanted = entries.filter((entry) => entry.path !== '' && !isKept(entry));
  const changed = new Set<Placement>();
  for (const entry of wanted) {
    context.signal.throwIfAborted();
    // Again, since an entry just written may be a link that an existing one leads through.
    checkContained(dest, entry);
    if (isCurrent(join(dest, entry.path), entry)) continue;
    changed.add(entry);
    if (!context.checkMode) await create(join(dest, entry.path), entry, options, context);
  }
  // Last and innermost first, since a folder's mode may forbid writing to it.
  for (const entry of wanted.toReversed()) {
    if (context.checkMode && changed.has(entry)) continue;
    checkContained(dest, entry);
    if (hasChanges(applyAttributes(join(dest, entry.path), attributesOf(entry, options), context.checkMode)))
      changed.add(entry);
  }
  const adjusted = impliedFolders(dest, entries).filter((path) =>
    hasChanges(applyAttributes(join(dest, path), options, context.checkMode)),
  );
  return [
    ...adjusted.map((path) => path || '.'),
    ...wanted.filter((entry) => changed.has(entry)).map(({ path }) => path),
  ];
}
