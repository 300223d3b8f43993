import { basename, dirname, join, resolve } from 'node:path';
import { fileTask, makeFolders } from '../../module_utils/builtin/attributes.ts';
import { checksumAt, checksumOf, contentDiff } from '../../module_utils/builtin/content.ts';
import { followLink, statsOf } from '../../module_utils/builtin/paths.ts';
import { writeFile } from '../../module_utils/builtin/write.ts';
import { ModuleError } from '../../module_utils/errors.ts';
import { isFolder } from '../../module_utils/files.ts';
import { defineModule, type ModuleContext } from '../../module_utils/module.ts';
import type { Params } from '../../module_utils/spec/types.ts';

const spec = {
  src: { type: 'path', required: true },
  dest: { type: 'path', required: true },
  flat: { type: 'bool', default: false },
  fail_on_missing: { type: 'bool', default: true },
  validate_checksum: { type: 'bool', default: true },
} as const;

function destinationOf({ src, dest, flat }: Params<typeof spec>, context: ModuleContext): string {
  const folder = resolve(context.cwd, dest);
  // Rooting the source first keeps a `..` in it from leaving the host's folder.
  if (!flat) return join(folder, context.host, join('/', src));
  if (dest.endsWith('/')) return join(folder, basename(src));
  if (!isFolder(folder)) return folder;
  throw new ModuleError(
    'dest is an existing directory, use a trailing slash if you want to fetch src into that directory',
  );
}

export default defineModule({
  name: 'fetch',
  spec,
  checkMode: 'full',
  run: fileTask(async (params, context) => {
    const source = { file: resolve(context.cwd, params.src) };
    const stats = statsOf(source.file, true);
    if (!stats || stats.isDirectory()) {
      const problem = stats
        ? 'remote file is a directory, fetch cannot work on directories'
        : 'the remote file does not exist';
      const msg = `${problem}, not transferring, ignored`;
      if (!params.fail_on_missing) return { changed: false, file: params.src, msg };
      if (context.checkMode && !stats) return { skipped: true, msg: `${params.src} does not exist yet` };
      throw new ModuleError(stats ? problem : msg);
    }
    const dest = destinationOf(params, context);
    const checksum = checksumOf(source);
    const result = { file: params.src, dest, checksum, md5sum: checksumOf(source, 'md5') };
    if (checksumAt(dest) === checksum) return { changed: false, ...result };
    const diff = context.diffMode ? contentDiff(dest, source) : undefined;
    if (!context.checkMode) {
      makeFolders(dirname(dest));
      await writeFile(followLink(dest), source, {}, context);
      if (params.validate_checksum && checksumAt(dest) !== checksum)
        throw new ModuleError('checksum mismatch', { result });
    }
    return { changed: true, diff, ...result, remote_checksum: checksum, remote_md5sum: null };
  }),
});
