/** Makes a file on another host hold some content. When it already does, one request finds that out. */
import { basename, join } from 'node:path/posix';
import { buffer } from 'node:stream/consumers';
import { ModuleError } from '../errors.ts';
import type { ModuleContext, ModuleResult } from '../module.ts';
import type { RemoteFile, RemoteHost } from '../remote.ts';
import type { Diff } from '../resources.ts';
import { type Dict, dictFrom, type Value } from '../values.ts';
import type { FileParams } from './attributes.ts';
import { checksumOf, MAX_DIFF_BYTES, shown } from './content.ts';
import { type CopyOptions, type Source, withPreservedMode } from './copy.ts';
import { formatMode, resolveMode } from './modes.ts';

type Options = CopyOptions & FileParams;

/** Only Ansible's modules can tell whether these already hold. */
const OPAQUE = ['attributes', 'selevel', 'serole', 'setype', 'seuser'] as const;
const ATTRIBUTES = ['mode', 'owner', 'group', 'unsafe_writes', 'follow', ...OPAQUE] as const;

function pick(options: Options, names: readonly (keyof Options)[]): Dict {
  return dictFrom(
    names.flatMap((name) => (options[name] === undefined ? [] : [[name, options[name] as Value] as const])),
  );
}

function hasAttributes(file: RemoteFile, { mode, owner, group, ...others }: Options): boolean {
  return (
    OPAQUE.every((name) => !others[name]) &&
    (mode === undefined || resolveMode(mode, file.mode, false) === file.mode) &&
    (!owner || [file.owner, String(file.uid)].includes(owner)) &&
    (!group || [file.group, String(file.gid)].includes(group))
  );
}

async function diffOf(dest: string, old: RemoteFile | null, source: Source, host: RemoteHost): Promise<Diff> {
  let before = old?.checksum ? `(${old.size} bytes, SHA-1 ${old.checksum})\n` : '';
  if (old?.checksum && old.size <= MAX_DIFF_BYTES) before = shown(await buffer(host.download(dest)));
  return { before_header: dest, before, after_header: dest, after: shown(source.content) };
}

export async function placeRemoteFile(
  source: Source,
  given: Options,
  context: ModuleContext,
  host: RemoteHost,
): Promise<ModuleResult> {
  if (given.dest === '') throw new ModuleError('dest is required');
  const options = withPreservedMode(given, source);
  let { dest } = options;
  let old = await host.probe(dest, options.follow);
  if (dest.endsWith('/') || old?.type === 'directory') {
    if (source.path === undefined) throw new ModuleError('can not use content with a dir as dest');
    dest = join(dest, basename(source.path));
    old = await host.probe(dest, options.follow);
  }
  if (old && !options.force) return { changed: false, dest, src: source.path ?? dest };

  const checksum = checksumOf(source.content);
  if (old?.checksum === checksum) {
    const { uid, gid, owner, group, size, mode } = old;
    const described = hasAttributes(old, options)
      ? { changed: false, path: dest, uid, gid, owner, group, mode: formatMode(mode), state: 'file', size }
      : await host.runModule('ansible.builtin.file', { ...pick(options, ATTRIBUTES), path: dest, state: 'file' });
    return { ...described, dest, checksum };
  }
  const diff = context.diffMode ? [await diffOf(dest, old, source, host)] : undefined;
  if (context.checkMode) return { changed: true, diff, dest, checksum };
  const args = {
    ...pick(options, [...ATTRIBUTES, 'backup', 'validate', 'directory_mode', 'dest']),
    _original_basename: basename(source.path ?? dest),
    checksum: options.checksum || checksum,
  };
  const copied = await host.withUpload(source.content, (src) =>
    host.runModule('ansible.builtin.copy', { ...args, src }),
  );
  return { checksum, ...copied, diff };
}
