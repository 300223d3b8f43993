import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { chmod, mkdir, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { errorMessage, RunbookError } from '../../module_utils/errors.ts';
import type { Setup } from '../setup.ts';
import type { Tool } from './catalog.ts';

async function fetchFile(url: string, signal: AbortSignal | undefined): Promise<Response> {
  const response = await fetch(url, { signal: signal ?? null }).catch((error: Error) => {
    throw new Error(`${url}: ${errorMessage(error.cause ?? error)}`);
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status} ${response.statusText}`);
  return response;
}

/** A checksum file holds one bare digest, or `digest  name` lines. */
function publishedDigest(checksums: string, name: string): string | undefined {
  const lines = checksums.trim().split('\n');
  const entries = lines.map((line) => line.trim().split(/\s+\*?/));
  return entries.find(([, file]) => file === undefined || file === name)?.[0];
}

async function downloadChecked(url: string, checksumsUrl: string, target: string, setup: Setup): Promise<void> {
  const name = basename(target);
  const expected = publishedDigest(await (await fetchFile(checksumsUrl, setup.signal)).text(), name);
  if (!expected) throw new Error(`${checksumsUrl} has no checksum for ${name}`);
  setup.progress?.(`Downloading ${url}`);
  await pipeline((await fetchFile(url, setup.signal)).body ?? [], createWriteStream(target));
  const hash = createHash('sha256');
  await pipeline(createReadStream(target), hash);
  const actual = hash.digest('hex');
  if (actual !== expected) throw new Error(`${name} has the checksum ${actual}, but ${expected} was published`);
}

/** Puts the tool's programs in `folder`/bin, from the files that its makers publish. */
export async function downloadTool(tool: Tool, folder: string, setup: Setup): Promise<void> {
  const { release, programs } = tool;
  if (!release?.systems.includes(process.platform)) {
    throw new RunbookError(`its makers publish no download that runbook can use on ${process.platform}`);
  }
  const bin = join(folder, 'bin');
  await mkdir(bin, { recursive: true });
  for (const file of release.files({ os: process.platform, arch: process.arch.replace('x64', 'amd64') })) {
    const name = basename(file.path);
    const saved = join(folder, name);
    await downloadChecked(`${release.origin}/${file.path}`, `${release.origin}/${file.checksums}`, saved, setup);
    if (name.endsWith('.tar.gz')) {
      const { extract } = await import('tar');
      const filter = (path: string): boolean => programs.includes(basename(path));
      await extract({ file: saved, cwd: bin, strip: 1, strict: true, preserveOwner: false, filter });
      await rm(saved);
    } else {
      await rename(saved, join(bin, name));
    }
  }
  await Promise.all(programs.map((program) => chmod(join(bin, program), 0o755)));
}
