import { closeSync, fstatSync, mkdirSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { errorCode, errorMessage, RunbookError } from './errors.ts';
import { limits } from './limits.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

const reasons: Readonly<Record<string, string>> = {
  ENOENT: 'no such file',
  ENOTDIR: 'no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text; save it as UTF-8, or read binary data with slurp',
};

const PIPE_CHUNK_BYTES = 64 * 1024;

/** Differs once the file has been written, replaced or removed. */
export function fileStamp(path: string): string {
  const stats = isFile(path) ? statSync(path) : undefined;
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : '';
}

/** A whole file, up to the limit. A pipe or a device has no size, so it is counted as it is read. */
export function readBytes(path: string, limit: number = limits.fileBytes): Buffer {
  const checkSize = (size: number): void => {
    if (size <= limit) return;
    throw new RunbookError(`${path} is larger than the limit of ${limit / 1024 / 1024} MiB`);
  };
  const file = openSync(path, 'r');
  try {
    const stats = fstatSync(file);
    checkSize(stats.size);
    if (stats.isFile()) return readFileSync(file);
    const chunks: Buffer[] = [];
    const chunk = Buffer.alloc(PIPE_CHUNK_BYTES);
    for (let size = 0, length; (length = readSync(file, chunk)) > 0; ) {
      checkSize((size += length));
      chunks.push(Buffer.from(chunk.subarray(0, length)));
    }
    return Buffer.concat(chunks);
  } finally {
    closeSync(file);
  }
}

/** Reads a user's UTF-8 file, without its byte order mark. The error's `cause` is the system error. */
export function readText(path: string, limit?: number): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readBytes(path, limit));
  } catch (cause) {
    if (cause instanceof RunbookError) throw cause;
    throw new RunbookError(`Could not read ${path}: ${reasons[errorCode(cause) ?? ''] ?? errorMessage(cause)}`, {
      cause,
    });
  }
}

function kindOf(path: string): 'file' | 'folder' | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats && (stats.isDirectory() ? 'folder' : 'file');
  } catch {
    return undefined;
  }
}

export function isFile(path: string): boolean {
  return kindOf(path) === 'file';
}

export function isFolder(path: string): boolean {
  return kindOf(path) === 'folder';
}

/** With its parents. Node's own `recursive` never returns where nothing can be made, as under /proc. */
export function createFolder(path: string, mode?: number): void {
  if (isFolder(path)) return;
  if (dirname(path) !== path && !isFile(dirname(path))) createFolder(dirname(path), mode);
  try {
    mkdirSync(path, { mode });
  } catch (error) {
    // Another process may have made it meanwhile.
    if (!isFolder(path)) throw error;
  }
}

export function homeFolder(env: Environment): string {
  return env.HOME ?? homedir();
}

/** Expands `$NAME`, `${NAME}` and a leading `~`, as Ansible does for a path. An unset name stays as written. */
export function expandPath(path: string, env: Environment): string {
  return path
    .replace(/\$(?:(\w+)|\{([^}]*)\})/g, (written, bare?: string, braced?: string) => {
      const name = bare ?? braced ?? '';
      return (Object.hasOwn(env, name) ? env[name] : undefined) ?? written;
    })
    .replace(/^~(?=\/|$)/, () => homeFolder(env));
}
