/** The files of an upload, and the tar stream that carries them. */
import { createReadStream, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { relative } from 'node:path';
import type { Content } from '../../builtin/content.ts';
import { PERMISSION_BITS } from '../../builtin/modes.ts';
import { listTree } from '../../builtin/paths.ts';
import { RunbookError } from '../../errors.ts';

export type CopiedEntry = {
  /** Below the copied file or folder, which is itself ''. */
  readonly path: string;
  readonly mode: number;
  readonly uid: number;
  readonly gid: number;
} & (
  | { readonly type: 'File'; readonly content: Content; readonly size: number }
  | { readonly type: 'SymbolicLink'; readonly linkpath: string }
  | { readonly type: 'Directory' }
);

const BLOCK_BYTES = 512;

/** A file or a folder with all that is in it, parents first. Links inside stay links. */
export function readEntries(source: string, warn: (message: string) => void): CopiedEntry[] {
  const root = realpathSync(source);
  return [root, ...(lstatSync(root).isDirectory() ? listTree(root) : [])].flatMap((file): CopiedEntry[] => {
    const stats = lstatSync(file);
    const common = { path: relative(root, file), mode: stats.mode & PERMISSION_BITS, uid: stats.uid, gid: stats.gid };
    if (stats.isDirectory()) return [{ ...common, type: 'Directory' }];
    if (stats.isSymbolicLink()) return [{ ...common, type: 'SymbolicLink', linkpath: readlinkSync(file) }];
    if (stats.isFile()) return [{ ...common, type: 'File', content: { file }, size: stats.size }];
    if (file === root) throw new RunbookError(`${source} is neither a file nor a folder`);
    warn(`${file} was not copied: it is neither a file, a folder nor a link`);
    return [];
  });
}

function padding(size: number): number {
  return (BLOCK_BYTES - (size % BLOCK_BYTES)) % BLOCK_BYTES;
}

async function* bytesOf(content: Content, size: number): AsyncGenerator<Buffer> {
  if (Buffer.isBuffer(content)) return yield content;
  if (size === 0) return;
  const stream = createReadStream(content.file, { end: size - 1, highWaterMark: 1024 * 1024 });
  yield* stream;
  if (stream.bytesRead < size) throw new RunbookError(`${content.file} shrank while it was being copied`);
}

/** Built by hand because its size must be known before its first byte is sent. */
export async function packEntries(
  entries: readonly CopiedEntry[],
): Promise<{ size: number; bytes: AsyncIterable<Buffer> }> {
  const { Header, Pax } = await import('tar');
  const parts = entries.map((entry) => {
    const fields = { size: 0, mtime: new Date(0), ...entry };
    const block = Buffer.alloc(BLOCK_BYTES);
    const needsExtension = new Header(fields).encode(block);
    return {
      entry,
      size: fields.size,
      header: needsExtension ? Buffer.concat([new Pax(fields).encode(), block]) : block,
    };
  });
  const end = Buffer.alloc(2 * BLOCK_BYTES);
  async function* bytes(): AsyncGenerator<Buffer> {
    for (const { entry, size, header } of parts) {
      yield header;
      if (entry.type === 'File') yield* bytesOf(entry.content, size);
      yield Buffer.alloc(padding(size));
    }
    yield end;
  }
  const size = parts.reduce((sum, part) => sum + part.header.length + part.size + padding(part.size), end.length);
  return { size, bytes: bytes() };
}
