import { createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fileTask, makeFolders } from '../../module_utils/builtin/attributes.ts';
import { type Content, checksumAt, checksumOf, contentDiff } from '../../module_utils/builtin/content.ts';
import { followLink, statsOf } from '../../module_utils/builtin/paths.ts';
import { writeFile } from '../../module_utils/builtin/write.ts';
import { ModuleError } from '../../module_utils/errors.ts';
import { isFolder } from '../../module_utils/files.ts';
import { defineModule, type ModuleContext, type ModuleResult } from '../../module_utils/module.ts';
import type { RemoteHost } from '../../module_utils/remote.ts';
import type { Params } from '../../module_utils/spec/types.ts';

const spec = {
  src: { type: 'path', required: true },
  dest: { type: 'path', required: true },
  flat: { type: 'bool', default: false },
  fail_on_missing: { type: 'bool', default: true },
  validate_checksum: { type: 'bool', default: true },
} as const;

type FetchParams = Params<typeof spec>;

function destinationOf({ src, dest, flat }: FetchParams, context: ModuleContext): string {
  const folder = resolve(context.cwd, dest);
  // Rooting the source first keeps a `..` in it from leaving the host's folder.
  if (!flat) return join(folder, context.host, join('/', src));
  if (dest.endsWith('/')) return join(folder, basename(src));
  if (!isFolder(folder)) return folder;
  throw new ModuleError(
    'dest is an existing directory, use a trailing slash if you want to fetch src into that directory',
  );
}

/** For a source that is missing, or a folder. */
function notAFile(exists: boolean, params: FetchParams, context: ModuleContext): ModuleResult {
  const problem = exists
    ? 'remote file is a directory, fetch cannot work on directories'
    : 'the remote file does not exist';
  const msg = `${problem}, not transferring, ignored`;
  if (!params.fail_on_missing) return { changed: false, file: params.src, msg };
  if (context.checkMode && !exists) return { skipped: true, msg: `${params.src} does not exist yet` };
  throw new ModuleError(exists ? problem : msg);
}

async function store(
  source: Content,
  checksum: string,
  params: FetchParams,
  context: ModuleContext,
  newMode?: number,
): Promise<ModuleResult> {
  const dest = destinationOf(params, context);
  const result = { file: params.src, dest, checksum, md5sum: checksumOf(source, 'md5') };
  if (checksumAt(dest) === checksum) return { changed: false, ...result };
  const diff = context.diffMode ? contentDiff(dest, source) : undefined;
  if (!context.checkMode) {
    makeFolders(dirname(dest));
    await writeFile(followLink(dest), source, { mode: statsOf(dest, true) ? undefined : newMode }, context);
    if (params.validate_checksum && checksumAt(dest) !== checksum)
      throw new ModuleError('checksum mismatch', { result });
  }
  return { changed: true, diff, ...result, remote_checksum: checksum, remote_md5sum: null };
}

async function fetchRemote(
  params: FetchParams,
  context: ModuleContext,
  host: RemoteHost,
): Promise<ModuleResult | undefined> {
  const found = await host.probe(params.src, true);
  if (!found || found.type === 'directory') return notAFile(found !== null, params, context);
  const { checksum } = found;
  if (checksum === null) return undefined;
  const dest = destinationOf(params, context);
  if (checksumAt(dest) === checksum) return store({ file: dest }, checksum, params, context);
  const folder = mkdtempSync(join(tmpdir(), 'runbook-'));
  try {
    const file = join(folder, 'fetched');
    await pipeline(host.download(params.src), createWriteStream(file));
    // As with sftp, so that a key which only its owner may read stays so.
    return await store({ file }, checksum, params, context, ((found.mode & 0o777) | 0o200) & ~process.umask());
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export default defineModule({
  name: 'fetch',
  spec,
  checkMode: 'full',
  run: fileTask((params, context) => {
    const source = { file: resolve(context.cwd, params.src) };
    const stats = statsOf(source.file, true);
    if (!stats || stats.isDirectory()) return notAFile(stats !== undefined, params, context);
    return store(source, checksumOf(source), params, context);
  }),
  remote: { run: ({ local, onHost }, context, host) => fetchRemote({ ...local, src: onHost.src }, context, host) },
});
