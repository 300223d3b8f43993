import { isAscii, isUtf8 } from 'node:buffer';
import {
  appendFileSync,
  closeSync,
  createReadStream,
  createWriteStream,
  openSync,
  readFileSync,
  readSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import type { Entry, Options, ZipFile } from 'yauzl';
import { ModuleError } from '../../errors.ts';
import type { RunContext } from '../../module.ts';
import { findProgram, runProcess } from '../../process.ts';
import { accountId } from '../accounts.ts';
import type { Archive, ArchiveEntry } from './types.ts';

/** By the first bytes of the file. Node can unpack only gzip itself. */
const compressions = [
  { magic: '425a68', program: 'bzip2' },
  { magic: 'fd377a585a00', program: 'xz' },
  { magic: '28b52ffd', program: 'zstd' },
];

const tarTypes: Readonly<Record<string, ArchiveEntry['type']>> = {
  File: 'file',
  OldFile: 'file',
  ContiguousFile: 'file',
  Directory: 'directory',
  SymbolicLink: 'symlink',
  Link: 'hardlink',
};

async function readTar(file: string, folder: string, context: RunContext): Promise<ArchiveEntry[]> {
  const { Parser } = await import('tar');
  const entries: ArchiveEntry[] = [];
  const parser = new Parser({ strict: true });
  const guarded = (write: () => void): void => {
    try {
      write();
    } catch (error) {
      parser.abort(error as Error);
    }
  };
  parser.on('entry', (entry: import('tar').ReadEntry) => {
    const type = tarTypes[entry.type];
    const source = type === 'file' ? join(folder, String(entries.length)) : (entry.linkpath ?? '');
    const owner = entry.uname && accountId('user', entry.uname) !== undefined ? entry.uname : entry.uid?.toString();
    const group = entry.gname && accountId('group', entry.gname) !== undefined ? entry.gname : entry.gid?.toString();
    if (type) entries.push({ name: entry.path, type, mode: entry.mode, modified: entry.mtime, owner, group, source });
    else context.warn(`Skipped ${entry.path} in the archive: it is a ${entry.type}.`);
    if (type === 'file') {
      guarded(() => writeFileSync(source, ''));
      entry.on('data', (chunk) => guarded(() => appendFileSync(source, chunk)));
    }
    entry.resume();
  });
  const input = createReadStream(file, { signal: context.signal, highWaterMark: 1024 * 1024 });
  await new Promise((resolve, reject) => {
    parser.on('end', resolve).on('error', reject);
    input
      .on('error', reject)
      .on('data', (chunk) => parser.write(chunk as Buffer))
      .on('end', () => parser.end());
  }).finally(() => input.destroy());
  return entries;
}

/** The zip programs of Linux and macOS write UTF-8 without the flag that says so. */
function nameOf({ fileName, fileNameRaw }: Entry): string {
  return !isAscii(fileNameRaw) && isUtf8(fileNameRaw) ? fileNameRaw.toString().replaceAll('\\', '/') : fileName;
}

async function readZip(file: string, folder: string, { signal }: RunContext): Promise<ArchiveEntry[]> {
  const { open } = await import('yauzl');
  const zip = await promisify<string, Options, ZipFile>(open)(file, { autoClose: false });
  try {
    const members: Entry[] = [];
    await new Promise((resolve, reject) =>
      zip
        .on('entry', (member: Entry) => members.push(member))
        .on('end', resolve)
        .on('error', reject),
    );
    const entries: ArchiveEntry[] = [];
    for (const member of members) {
      const unixMode = member.externalFileAttributes >>> 16;
      const type = member.fileName.endsWith('/') ? 'directory' : unixMode >> 12 === 0o12 ? 'symlink' : 'file';
      const staged = join(folder, String(entries.length));
      const content = await promisify<Entry, NodeJS.ReadableStream>(zip.openReadStream.bind(zip))(member);
      await pipeline(content, createWriteStream(staged), { signal });
      const source = type === 'symlink' ? readFileSync(staged, 'utf8') : staged;
      entries.push({
        name: nameOf(member),
        type,
        mode: unixMode & 0o777 || undefined,
        modified: member.getLastModDate(),
        source,
      });
    }
    return entries;
  } finally {
    zip.close();
  }
}

function firstBytes(file: string): string {
  const descriptor = openSync(file, 'r');
  try {
    const bytes = Buffer.alloc(6);
    readSync(descriptor, bytes);
    return bytes.toString('hex');
  } finally {
    closeSync(descriptor);
  }
}

async function decompress(name: string, file: string, output: string, { env, signal }: RunContext): Promise<string> {
  const program = findProgram(name, env);
  if (!program) throw new ModuleError(`Unpacking this archive needs the ${name} program, which is not on PATH`);
  const { code, stderr } = await runProcess('/bin/sh', ['-c', 'exec "$0" -dc <"$1" >"$2"', program, file, output], {
    env,
    signal,
  });
  if (code !== 0) throw new Error(stderr.trim());
  return output;
}

/** Reads a whole archive into numbered files in `folder`, so that its own names decide nothing yet. */
export async function readArchive(file: string, folder: string, context: RunContext): Promise<Archive> {
  const start = firstBytes(file);
  if (/^504b(0304|0506)/.test(start)) return { handler: 'ZipArchive', entries: await readZip(file, folder, context) };
  const compression = compressions.find(({ magic }) => start.startsWith(magic));
  const tar = compression ? await decompress(compression.program, file, join(folder, 'tar'), context) : file;
  const handler = start.startsWith('1f8b') ? 'TgzArchive' : 'TarArchive';
  return { handler, entries: await readTar(tar, folder, context) };
}
