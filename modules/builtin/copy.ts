import { readdirSync, readlinkSync, realpathSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import {
  applyAttributes,
  describePath,
  filesSpec,
  fileTask,
  hasChanges,
  makeFolders,
} from '../../module_utils/builtin/attributes.ts';
import { checksumAt, checksumOf } from '../../module_utils/builtin/content.ts';
import { placeFile, type Source } from '../../module_utils/builtin/copy.ts';
import { PERMISSION_BITS } from '../../module_utils/builtin/modes.ts';
import { isInside, statsOf } from '../../module_utils/builtin/paths.ts';
import { placeRemoteFile } from '../../module_utils/builtin/remote-copy.ts';
import { localContent } from '../../module_utils/builtin/sources.ts';
import { writeSpec } from '../../module_utils/builtin/write.ts';
import { ModuleError } from '../../module_utils/errors.ts';
import { isFolder } from '../../module_utils/files.ts';
import { defineModule, type ModuleContext, type ModuleResult } from '../../module_utils/module.ts';
import { textToBytes } from '../../module_utils/python/bytes.ts';
import { pythonJson } from '../../module_utils/python/json.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';
import { isDict, type Value } from '../../module_utils/values.ts';

const spec = joinSpecs(filesSpec, writeSpec, {
  src: { type: 'path' },
  content: { type: 'raw' },
  dest: { type: 'path', required: true },
  remote_src: { type: 'bool', default: false },
  force: { type: 'bool', default: true },
  follow: { type: 'bool', default: false },
  local_follow: { type: 'bool' },
  directory_mode: { type: 'raw' },
  checksum: { type: 'str' },
  decrypt: { type: 'bool', default: true },
});

type CopyParams = Params<typeof spec>;

function toBytes(content: Value): Buffer {
  return textToBytes(Array.isArray(content) || isDict(content) ? pythonJson(content) : pythonStr(content));
}

function fileSource(path: string, params: CopyParams, context: ModuleContext): Source {
  return { path, content: params.decrypt && !params.remote_src ? localContent(path, context) : { file: path } };
}

function copyLink(from: string, to: string, params: CopyParams, { checkMode }: ModuleContext): ModuleResult {
  const [pointee, existing] = [readlinkSync(from), statsOf(to)];
  if (existing && (!params.force || (existing.isSymbolicLink() && readlinkSync(to) === pointee)))
    return { changed: false };
  if (!checkMode) {
    rmSync(to, { force: true });
    symlinkSync(pointee, to);
    if (params.remote_src) applyAttributes(to, { owner: params.owner, group: params.group }, false);
  }
  return { changed: true };
}

/** Within a host, a file of a folder takes its source's mode whenever it is written, whatever the task's `mode`. */
function modeFor(source: string, dest: string, params: CopyParams): CopyParams['mode'] {
  if (!params.remote_src || params.mode === 'preserve') return params.mode;
  const existing = checksumAt(dest);
  return existing !== undefined && existing === checksumOf({ file: source }) ? undefined : 'preserve';
}

/** Copies what a folder holds. `parents` are the real folders above, to notice a link that leads back to one. */
async function copyFolder(
  from: string,
  to: string,
  parents: readonly string[],
  params: CopyParams,
  context: ModuleContext,
): Promise<ModuleResult[]> {
  const ownership = { owner: params.owner, group: params.group };
  const isNew = !isFolder(to);
  if (isNew && !context.checkMode) makeFolders(to, { ...ownership, mode: params.directory_mode });
  const reowned = !isNew && parents.length > 0 && hasChanges(applyAttributes(to, ownership, context.checkMode));
  const results: ModuleResult[] = [{ changed: isNew || reowned }];
  const above = [...parents, realpathSync(from)];
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    context.signal.throwIfAborted();
    const [source, dest] = [join(from, entry.name), join(to, entry.name)];
    const followed =
      (params.local_follow ?? !params.remote_src) && statsOf(source, true) && !above.includes(realpathSync(source));
    if (entry.isSymbolicLink() && !followed) results.push(copyLink(source, dest, params, context));
    else if (isFolder(source)) results.push(...(await copyFolder(source, dest, above, params, context)));
    else if (statSync(source).isFile())
      results.push(
        await placeFile(
          fileSource(source, params, context),
          { ...params, dest, mode: modeFor(source, dest, params) },
          context,
        ),
      );
    else context.warn(`Skipped ${source}, which is neither a file nor a folder.`);
  }
  // Last, since the mode may forbid writing.
  if (isNew && params.remote_src && params.directory_mode === undefined && !context.checkMode)
    applyAttributes(to, { mode: statSync(from).mode & PERMISSION_BITS }, false);
  return results;
}

async function copyTree(
  src: string,
  contentsOnly: boolean,
  params: CopyParams,
  context: ModuleContext,
): Promise<ModuleResult> {
  const dest = resolve(context.cwd, params.dest);
  const to = contentsOnly ? dest : join(dest, basename(src));
  if (to !== src && isInside(src, to)) throw new ModuleError(`Cannot copy ${src} into itself, at ${to}`);
  const intoFolder = params.dest.endsWith('/') || isFolder(dest);
  const results = await copyFolder(src, to, [], params, context);
  const changed = results.some((result) => result.changed);
  const diff = context.diffMode ? results.flatMap((result) => result.diff ?? []) : undefined;
  if (params.remote_src) {
    // The task's mode is for the folder that the result names.
    const shown = intoFolder ? join(params.dest, contentsOnly ? '/' : basename(src)) : params.dest;
    const path = resolve(context.cwd, shown);
    const attributes = { ...params, mode: params.mode === 'preserve' ? undefined : params.mode };
    const adjusted = isFolder(path) && hasChanges(applyAttributes(realpathSync(path), attributes, context.checkMode));
    const result = { diff, dest: shown, src: params.src, checksum: null, md5sum: null, ...describePath(path) };
    return { changed: changed || adjusted, ...result };
  }
  const files = results.filter((result) => 'dest' in result);
  return files.length === 1 ? { ...files[0], changed } : { changed, diff, dest: join(params.dest, '/'), src };
}

export default defineModule({
  name: 'copy',
  spec,
  checkMode: 'full',
  run: fileTask((params, context) => {
    if (params.dest === '') throw new ModuleError('dest is required');
    if (params.content !== undefined) {
      if (params.src) throw new ModuleError('src and content are mutually exclusive');
      return placeFile({ content: toBytes(params.content) }, params, context);
    }
    if (!params.src) throw new ModuleError('src (or content) is required');
    const src = resolve(context.cwd, params.remote_src ? params.src : context.findFile(params.src, 'files'));
    if (!statsOf(src, true)) throw new ModuleError(`Source ${params.src} not found`);
    if (isFolder(src)) return copyTree(src, /\/\.?$/.test(params.src), params, context);
    return placeFile(fileSource(src, params, context), params, context);
  }),
  remote: {
    async run({ local, onHost }, context, host) {
      const { content, src, remote_src } = local;
      // Ansible's own module copies a folder, or within the host, and words what is wrong with these options.
      if (remote_src || (content === undefined) === !src) return undefined;
      if (content !== undefined) return placeRemoteFile({ content: toBytes(content) }, onHost, context, host);
      const path = resolve(context.cwd, context.findFile(src ?? '', 'files'));
      return isFolder(path) ? undefined : placeRemoteFile(fileSource(path, local, context), onHost, context, host);
    },
  },
});
