import { basename, dirname, join, resolve } from 'node:path';
import { ModuleError } from '../errors.ts';
import { isFolder } from '../files.ts';
import type { ModuleContext, ModuleResult } from '../module.ts';
import { planOf } from '../plan.ts';
import type { Value } from '../values.ts';
import { applyAttributes, describePath, hasChanges, makeFolders, withResult } from './attributes.ts';
import { type Content, checksumAt, checksumOf, contentDiff } from './content.ts';
import { PERMISSION_BITS } from './modes.ts';
import { followLink, statsOf } from './paths.ts';
import { type WriteOptions, writeFile } from './write.ts';

export interface CopyOptions extends WriteOptions {
  readonly dest: string;
  readonly force: boolean;
  readonly follow: boolean;
  readonly directory_mode?: Value | undefined;
  readonly checksum?: string | undefined;
  readonly remote_src?: boolean | undefined;
}

export interface Source {
  readonly content: Content;
  /** Where it came from. Absent for text given in the task. */
  readonly path?: string | undefined;
}

export function withPreservedMode<T extends CopyOptions>(options: T, source: Source): T {
  if (options.mode !== 'preserve') return options;
  const stats = source.path === undefined ? undefined : statsOf(source.path, true);
  if (!stats) throw new ModuleError('mode: preserve needs a src to take the mode from');
  return { ...options, mode: stats.mode & PERMISSION_BITS };
}

/** The file to write: `dest`, or the source's name in it when it is a folder. */
function destinationOf(source: Source, options: CopyOptions, context: ModuleContext): string {
  const intoFolder = options.dest.endsWith('/') || isFolder(resolve(context.cwd, options.dest));
  if (!intoFolder) return options.dest;
  if (source.path === undefined) throw new ModuleError('can not use content with a dir as dest');
  return join(options.dest, basename(source.path));
}

function prepareFolder(folder: string, options: CopyOptions): void {
  if (isFolder(folder)) return;
  if (!options.dest.endsWith('/'))
    throw new ModuleError(`Destination directory ${dirname(options.dest)} does not exist`);
  makeFolders(folder, { owner: options.owner, group: options.group, mode: options.directory_mode });
}

/** Makes one file hold the source's content, for copy and template. */
export async function placeFile(source: Source, given: CopyOptions, context: ModuleContext): Promise<ModuleResult> {
  const options = withPreservedMode(given, source);
  const dest = destinationOf(source, options, context);
  const path = options.follow ? followLink(resolve(context.cwd, dest)) : resolve(context.cwd, dest);
  const src = source.path ?? dest;
  const existing = statsOf(path);
  if (existing && !options.force) {
    return {
      changed: false,
      dest,
      src,
      ...(options.remote_src && { msg: 'file already exists', ...describePath(path) }),
    };
  }
  const checksum = checksumOf(source.content);
  if (options.checksum && options.checksum !== checksum) {
    const result = { checksum, expected_checksum: options.checksum };
    throw new ModuleError('Copied file does not match the expected checksum. Transfer failed.', { result });
  }
  const identity = (): ModuleResult => ({ dest, src, checksum, md5sum: checksumOf(source.content, 'md5') });
  if (existing?.isFile() && checksumAt(path) === checksum) {
    const changes = applyAttributes(path, options, context.checkMode);
    const changed = hasChanges(changes);
    const diff = context.diffMode && changed ? { ...changes, before_header: dest, after_header: dest } : undefined;
    return {
      changed,
      diff,
      ...(options.remote_src ? identity() : { path: dest, dest, checksum }),
      ...describePath(path),
    };
  }
  const diff = context.diffMode ? [contentDiff(path, source.content)] : undefined;
  if (Buffer.isBuffer(source.content)) planOf(context)?.drafts.set(path, source.content);
  if (context.checkMode) return { changed: true, diff, ...identity() };
  try {
    prepareFolder(dirname(path), options);
    const backup = await writeFile(path, source.content, options, context);
    return { changed: true, diff, ...identity(), backup_file: backup, ...describePath(path) };
  } catch (error) {
    throw withResult(error, { checksum });
  }
}
