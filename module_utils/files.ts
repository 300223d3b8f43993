import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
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

/** Reads a user's UTF-8 file, without its byte order mark. The error's `cause` is the system error. */
export function readText(path: string): string {
  try {
    if (statSync(path).size > limits.fileBytes) {
      throw new Error(`it is larger than the limit of ${limits.fileBytes / 1024 / 1024} MiB`);
    }
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (cause) {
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
