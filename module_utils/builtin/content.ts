import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { ModuleError } from '../errors.ts';
import { readBytes } from '../files.ts';
import { decodeText } from '../python/encodings.ts';
import type { Diff } from '../resources.ts';
import { statsOf } from './paths.ts';

/** Bytes in memory, or a file that may be too large for that. */
export type Content = Buffer | { readonly file: string };

/** Content past this size is summed up in a diff, not shown. */
export const MAX_DIFF_BYTES = 1024 * 1024;

export const checksumAlgorithms = ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'] as const;

export function checksumOf(content: Content, algorithm = 'sha1'): string {
  const hash = createHash(algorithm);
  if (Buffer.isBuffer(content)) return hash.update(content).digest('hex');
  const descriptor = openSync(content.file, 'r');
  try {
    const chunk = Buffer.allocUnsafe(256 * 1024);
    for (let size = readSync(descriptor, chunk); size > 0; size = readSync(descriptor, chunk)) {
      hash.update(chunk.subarray(0, size));
    }
  } finally {
    closeSync(descriptor);
  }
  return hash.digest('hex');
}

/** `undefined` unless a regular file is there: reading a device or a pipe might never end. */
export function checksumAt(path: string, algorithm = 'sha1'): string | undefined {
  return statsOf(path, true)?.isFile() ? checksumOf({ file: path }, algorithm) : undefined;
}

/** The content as a diff shows it. */
export function shown(content: Content): string {
  const size = Buffer.isBuffer(content) ? content.length : statSync(content.file).size;
  const bytes = size > MAX_DIFF_BYTES ? undefined : Buffer.isBuffer(content) ? content : readFileSync(content.file);
  return bytes && isUtf8(bytes) && !bytes.includes(0)
    ? bytes.toString()
    : `(${size} bytes, SHA-1 ${checksumOf(content)})\n`;
}

/** What writing this content to the path would change. */
export function contentDiff(path: string, content: Content): Diff {
  const before = statsOf(path, true)?.isFile() ? shown({ file: path }) : '';
  return { before_header: path, before, after_header: path, after: shown(content) };
}

export function decodeFile(path: string, encoding: string): string {
  const text = decodeText(readBytes(path), encoding);
  if (text !== undefined) return text;
  throw new ModuleError(`${path} is not ${encoding} text`, { hint: 'Name its encoding in the encoding option.' });
}
