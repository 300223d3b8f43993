import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { chmod, mkdir, readdir, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { openUrl, readBody } from '../../module_utils/http/client.ts';
import type { HttpResponse } from '../../module_utils/http/types.ts';
import type { Setup } from '../setup.ts';
import type { Platform, Tool } from './catalog.ts';

/** Through the proxy and with the certificate authorities that the environment names. */
async function fetchFile(url: string, { env, signal = new AbortController().signal }: Setup): Promise<HttpResponse> {
  const response = await openUrl({ url, decompress: false }, { env, signal, secret: () => {} });
  if (response.status === 200) return response;
  response.discard();
  throw new Error(`${url} answered ${response.status} ${response.reason}`);
}

/** A checksum file holds one bare digest, or `digest  name` lines. */
function publishedDigest(checksums: string, name: string): string | undefined {
  const lines = checksums.trim().split('\n');
  const entries = lines.map((line) => line.trim().split(/\s+\*?/));
  return entries.find(([, file]) => file === undefined || file === name)?.[0];
}

async function downloadChecked(url: string, checksumsUrl: string, target: string, setup: Setup): Promise<void> {
  const name = basename(target);
  const expected = publishedDigest(String(await readBody(await fetchFile(checksumsUrl, setup))), name);
  if (!expected) throw new Error(`${checksumsUrl} has no checksum for ${name}`);
  setup.progress?.(`Downloading ${url}`);
  await pipeline((await fetchFile(url, setup)).body, createWriteStream(target));
  const hash = createHash('sha256');
  await pipeline(createReadStream(target), hash);
  const actual = hash.digest('hex');
  if (actual !== expected) throw new Error(`${name} has the checksum ${actual}, but ${expected} was published`);
}

async function unzip(file: string, bin: string, programs: readonly string[]): Promise<void> {
  const zip = await (await import('yauzl')).default.openPromise(file);
  for await (const entry of zip.eachEntry()) {
    const name = basename(entry.fileName);
    if (entry.fileName.endsWith('/') || !programs.includes(name)) continue;
    await pipeline(await zip.openReadStreamPromise(entry), createWriteStream(join(bin, name)));
  }
}

async function untar(file: string, bin: string, programs: readonly string[]): Promise<void> {
  const { extract } = await import('tar');
  await extract({
    file,
    cwd: bin,
    strict: true,
    preserveOwner: false,
    filter: (path, entry) => 'type' in entry && entry.type === 'File' && programs.includes(basename(path)),
    // Some archives have a top folder, and some do not.
    onReadEntry(entry) {
      entry.path = basename(entry.path);
    },
  });
}

/** Puts the tool's programs in `folder`/bin, from the files that its makers publish. */
export async function downloadTool(tool: Tool, platform: Platform, folder: string, setup: Setup): Promise<void> {
  const { release, programs } = tool;
  if (!release) return;
  const bin = join(folder, 'bin');
  await mkdir(bin, { recursive: true });
  for (const file of release.files(platform)) {
    const name = basename(file.path);
    const saved = join(folder, name);
    await downloadChecked(`${release.origin}/${file.path}`, `${release.origin}/${file.checksums}`, saved, setup);
    if (name.endsWith('.tar.gz')) await untar(saved, bin, programs);
    else if (name.endsWith('.zip')) await unzip(saved, bin, programs);
    else await rename(saved, join(bin, name));
    await rm(saved, { force: true });
  }
  await Promise.all((await readdir(bin)).map((program) => chmod(join(bin, program), 0o755)));
}
