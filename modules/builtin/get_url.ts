import { copyFileSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import {
  applyAttributes,
  describePath,
  filesSpec,
  fileTask,
  hasChanges,
  withResult,
} from '../../module_utils/builtin/attributes.ts';
import { checksumAt, checksumOf, contentDiff } from '../../module_utils/builtin/content.ts';
import { type Checksum, parseChecksum } from '../../module_utils/builtin/checksums.ts';
import { temporaryRoot, withTemporaryFolder } from '../../module_utils/builtin/paths.ts';
import { wholeSeconds } from '../../module_utils/builtin/times.ts';
import {
  describeFailure,
  describeSuccess,
  fileAt,
  fileNameOf,
  saveBody,
  sinceHeader,
  toRequest,
  urlSpec,
} from '../../module_utils/builtin/web.ts';
import { writeFile } from '../../module_utils/builtin/write.ts';
import { ModuleError } from '../../module_utils/errors.ts';
import { isFile, isFolder } from '../../module_utils/files.ts';
import { describeStatus, displayUrl, HttpError, openUrl } from '../../module_utils/http/client.ts';
import type { HttpRequest } from '../../module_utils/http/types.ts';
import { defineModule, type ModuleContext, type ModuleResult } from '../../module_utils/module.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';

const spec = joinSpecs(urlSpec, filesSpec, {
  url_username: { type: 'str', aliases: ['username'] },
  dest: { type: 'path', required: true },
  checksum: { type: 'str', default: '' },
  backup: { type: 'bool', default: false },
  headers: { type: 'dict' },
  timeout: { type: 'int', default: 10 },
  tmp_dest: { type: 'path' },
});

type DownloadParams = Params<typeof spec>;

interface Download {
  /** `null` for a `file:` address. */
  readonly status_code: number | null;
  readonly msg: string;
  /** What to call it in a folder. */
  readonly name: string;
}

async function download(request: HttpRequest, file: string, context: ModuleContext): Promise<Download> {
  try {
    const local = fileAt(request.url);
    if (local !== undefined) {
      copyFileSync(local, file);
      const name = fileNameOf(new URL(request.url).pathname);
      return { status_code: null, msg: `OK (${statSync(file).size} bytes)`, name };
    }
    const response = await openUrl(request, context);
    const { status, url, headers } = response;
    // Unlike uri, Ansible's get_url leaves `%20` and the like in the name.
    const name = fileNameOf(new URL(url).pathname, headers.get('content-disposition'));
    if (status === 200) {
      await saveBody(response, file);
      return { status_code: status, msg: describeSuccess(response), name };
    }
    response.discard();
    if (status === 304) return { status_code: status, msg: describeStatus(response), name };
    const result = {
      status_code: status,
      response: status < 300 ? describeSuccess(response) : describeStatus(response),
    };
    throw new ModuleError('Request failed', { result, hint: `${url} answered ${status} ${response.reason}.` });
  } catch (error) {
    throw error instanceof HttpError
      ? new ModuleError(describeFailure(error), { cause: error, hint: error.hint })
      : error;
  }
}

/** Downloads to `src`, and moves that to the destination if it is new. */
async function update(
  src: string,
  wanted: Checksum | undefined,
  params: DownloadParams,
  context: ModuleContext,
): Promise<ModuleResult> {
  const { checkMode, cwd } = context;
  const given = resolve(cwd, params.dest);
  const keep = (path: string): ModuleResult => ({
    changed: hasChanges(applyAttributes(path, params, checkMode)),
    ...describePath(path),
  });
  if (wanted && !params.force && checksumAt(given, wanted.algorithm) === wanted.digest) {
    return { msg: 'file already exists', checksum_src: null, checksum_dest: null, ...keep(given) };
  }
  // A file with the wrong checksum must be replaced, however new it is.
  const { name, ...reply } = await download(
    toRequest(params, params.force || wanted ? {} : sinceHeader(given), context),
    src,
    context,
  );
  if (reply.status_code === 304) return { ...reply, ...keep(given) };
  const intoFolder = isFolder(given) || params.dest.endsWith('/');
  const dest = intoFolder ? join(params.dest, name) : params.dest;
  const path = resolve(cwd, dest);
  const content = { file: src };
  const sums = { dest, src, checksum_src: checksumOf(content), checksum_dest: checksumAt(path) ?? null };
  const actual = wanted && checksumOf(content, wanted.algorithm);
  if (actual !== wanted?.digest) {
    throw new ModuleError(
      `The checksum for ${displayUrl(params.url)} did not match ${wanted?.digest}; it was ${actual}.`,
      { result: sums },
    );
  }
  const result = { ...reply, ...sums, md5sum: checksumOf(content, 'md5') };
  if (sums.checksum_src === sums.checksum_dest) return { ...result, ...keep(path) };
  const diff = context.diffMode ? contentDiff(path, content) : undefined;
  if (!checkMode && !isFolder(dirname(path)))
    throw new ModuleError(`Destination ${dirname(dest)} does not exist`, { result: sums });
  const backup = checkMode ? undefined : await writeFile(path, content, params, context);
  return { ...result, changed: true, diff, backup_file: backup, ...describePath(path) };
}

export default defineModule({
  name: 'get_url',
  spec,
  checkMode: 'full',
  run: fileTask((params, context) => {
    const started = context.clock.now();
    const common = (): ModuleResult => ({
      url: displayUrl(params.url),
      dest: params.dest,
      elapsed: wholeSeconds(context.clock.now() - started),
    });
    const parent = params.tmp_dest ? resolve(context.cwd, params.tmp_dest) : temporaryRoot(context);
    if (isFile(parent)) throw new ModuleError(`${params.tmp_dest ?? parent} is a file but should be a directory.`);
    if (!isFolder(parent)) throw new ModuleError(`${params.tmp_dest ?? parent} directory does not exist.`);
    return withTemporaryFolder(parent, async (folder) => {
      const readList = async (url: string): Promise<string> => {
        await download({ ...toRequest(params, {}, context), url }, join(folder, 'checksums'), context);
        return readFileSync(join(folder, 'checksums'), 'utf8');
      };
      try {
        const wanted = params.checksum ? await parseChecksum(params.checksum, params.url, readList) : undefined;
        const result = await update(join(folder, 'download'), wanted, params, context);
        return { ...common(), ...result };
      } catch (error) {
        throw withResult(error, common());
      }
    });
  }),
});
