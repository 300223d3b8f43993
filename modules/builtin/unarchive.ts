import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { installEntries } from '../../module_utils/builtin/archive/install.ts';
import { readArchive } from '../../module_utils/builtin/archive/read.ts';
import { readSelection, selectEntries } from '../../module_utils/builtin/archive/select.ts';
import { describePath, filesSpec, fileTask, refuseOptions } from '../../module_utils/builtin/attributes.ts';
import { statsOf, temporaryRoot, withTemporaryFolder } from '../../module_utils/builtin/paths.ts';
import { localContent } from '../../module_utils/builtin/sources.ts';
import { describeFailure, fileAt, saveBody } from '../../module_utils/builtin/web.ts';
import { errorMessage, ModuleError } from '../../module_utils/errors.ts';
import { isFile, isFolder } from '../../module_utils/files.ts';
import { describeStatus, displayUrl, HttpError, openUrl } from '../../module_utils/http/client.ts';
import { defineModule, type ModuleContext, type ModuleResult } from '../../module_utils/module.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';

const spec = joinSpecs(filesSpec, {
  src: { type: 'path', required: true },
  dest: { type: 'path', required: true },
  remote_src: { type: 'bool' },
  copy: { type: 'bool' },
  creates: { type: 'path' },
  include: { type: 'list', elements: 'str', default: [] },
  exclude: { type: 'list', elements: 'str', default: [] },
  extra_opts: { type: 'list', elements: 'str', default: [] },
  keep_newer: { type: 'bool', default: false },
  list_files: { type: 'bool', default: false },
  validate_certs: { type: 'bool', default: true },
  decrypt: { type: 'bool', default: true },
  io_buffer_size: { type: 'int' },
});

type UnarchiveParams = Params<typeof spec>;

const isRemote = (params: UnarchiveParams): boolean => params.remote_src ?? params.copy === false;
const isUrl = (params: UnarchiveParams): boolean => isRemote(params) && params.src.includes('://');

async function download(spare: string, params: UnarchiveParams, context: ModuleContext): Promise<string> {
  const lead = `Failure downloading ${displayUrl(params.src)}`;
  try {
    const local = fileAt(params.src);
    if (local !== undefined) return local;
    const response = await openUrl({ url: params.src, validateCerts: params.validate_certs, useNetrc: true }, context);
    if (response.status !== 200) {
      response.discard();
      throw new ModuleError(`${lead}, ${describeStatus(response)}`);
    }
    await saveBody(response, spare);
    return spare;
  } catch (error) {
    if (!(error instanceof HttpError)) throw error;
    throw new ModuleError(`${lead}, ${describeFailure(error)}`, { cause: error, hint: error.hint });
  }
}

/** The archive as a file. It is written to `spare` if it must be downloaded or decrypted. */
async function obtain(spare: string, params: UnarchiveParams, context: ModuleContext): Promise<string> {
  if (isUrl(params)) return download(spare, params, context);
  const path = isRemote(params) ? resolve(context.cwd, params.src) : context.findFile(params.src, 'files');
  if (!isFile(path)) throw new ModuleError(`Source '${params.src}' does not exist`);
  const content = params.decrypt && !isRemote(params) ? localContent(path, context) : { file: path };
  if (!Buffer.isBuffer(content)) return path;
  writeFileSync(spare, content);
  return spare;
}

async function unpack(
  folder: string,
  dest: string,
  params: UnarchiveParams,
  context: ModuleContext,
): Promise<ModuleResult> {
  const selection = readSelection(params.include, params.exclude, params.extra_opts);
  const src = displayUrl(params.src);
  const { handler, entries } = await readArchive(
    await obtain(join(folder, 'archive'), params, context),
    folder,
    context,
  ).catch((cause) => {
    context.signal.throwIfAborted();
    const hint = 'unarchive reads zip, and tar that is plain or packed with gzip, bzip2, xz or zstd.';
    throw new ModuleError(`Failed to find handler for "${src}": ${errorMessage(cause)}`, { cause, hint });
  });
  const chosen = selectEntries(entries, selection, handler === 'ZipArchive');
  const { keepOwners, keepModes } = selection;
  const written = await installEntries(dest, chosen, { ...params, keepOwners, keepModes }, context);
  const listing = written.map((path) => `${path}\n`).join('');
  return {
    changed: written.length > 0,
    handler,
    src,
    dest: params.dest,
    files: params.list_files ? chosen.map(({ listed }) => listed) : undefined,
    diff: context.diffMode
      ? { before: '', after: listing, before_header: params.dest, after_header: params.dest }
      : undefined,
    ...describePath(dest),
  };
}

export default defineModule({
  name: 'unarchive',
  spec,
  mutuallyExclusive: [['copy', 'remote_src']],
  checkMode: 'full',
  run: fileTask((params, context) => {
    refuseOptions(params, ['io_buffer_size'], 'Leave it out: it changes nothing about what is unpacked.');
    if (params.creates && statsOf(resolve(context.cwd, params.creates), true)) {
      return { skipped: true, msg: `skipped, since ${params.creates} exists` };
    }
    const dest = resolve(context.cwd, params.dest);
    const sourceIsMissing = isRemote(params) && !isUrl(params) && !isFile(resolve(context.cwd, params.src));
    // In a preview, an earlier task has only pretended to make the folder or to download the archive.
    if (context.checkMode && (sourceIsMissing || !statsOf(dest)))
      return { changed: true, src: displayUrl(params.src), dest: params.dest };
    if (params.dest === '' || !isFolder(dest)) throw new ModuleError(`dest '${params.dest}' must be an existing dir`);
    return withTemporaryFolder(temporaryRoot(context), (folder) => unpack(folder, dest, params, context));
  }),
});
