import { realpathSync } from 'node:fs';
import { posix } from 'node:path';
import { homeOf } from '../../module_utils/builtin/accounts.ts';
import { expandGlob } from '../../module_utils/builtin/glob.ts';
import { expandPath, homeFolder, isFile } from '../../module_utils/files.ts';
import { tuple } from '../../module_utils/python/objects.ts';
import { fail } from '../errors.ts';
import type { Table } from '../python/functions.ts';
import { asText, isList, iterate } from '../python/protocols.ts';
import { strip } from '../python/strings.ts';
import type { Scope } from '../runtime/scope.ts';

function absolute(scope: Scope, path: unknown): string {
  return posix.resolve(scope.evaluation.environment.context.cwd, asText(path));
}

/** The absolute path of a file that is about to be looked at. */
export function pathToRead(scope: Scope, path: unknown): string {
  const full = absolute(scope, path);
  scope.evaluation.beforeRead('file', full);
  return full;
}

/** Follows links as far as the path exists. */
function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path === '/' ? path : posix.join(realPath(posix.dirname(path)), posix.basename(path));
  }
}

function splitDrive(path: string): [string, string] {
  const drive = /^(?:[^\\/]:|[\\/]{2}[^\\/]+[\\/][^\\/]+)/.exec(path)?.[0] ?? '';
  return [drive, path.slice(drive.length)];
}

function splitLast(path: string, separators: string): [string, string] {
  const cut = Math.max(...Array.from(separators, (separator) => path.lastIndexOf(separator))) + 1;
  return [strip(path.slice(0, cut), separators, 'right') || path.slice(0, cut), path.slice(cut)];
}

function commonPath(paths: readonly string[]): string {
  if (paths.length === 0) fail('there are no paths');
  if (new Set(paths.map((path) => path.startsWith('/'))).size > 1) fail("Can't mix absolute and relative paths");
  const [first = [], ...others] = paths.map((path) => path.split('/').filter((part) => part !== '' && part !== '.'));
  const end = first.findIndex((part, index) => others.some((parts) => parts[index] !== part));
  return (paths[0]?.startsWith('/') ? '/' : '') + first.slice(0, end < 0 ? undefined : end).join('/');
}

export const pathFilters: Table = {
  'basename(path)': (path) => splitLast(asText(path), '/')[1],
  'dirname(path)': (path) => splitLast(asText(path), '/')[0],
  'win_basename(path)': (path) => splitLast(splitDrive(asText(path))[1], '\\/')[1],
  'win_dirname(path)': (path) => splitDrive(asText(path))[0] + splitLast(splitDrive(asText(path))[1], '\\/')[0],
  'win_splitdrive(path)': (path) => tuple(splitDrive(asText(path))),
  'splitext(path)'(path) {
    const extension = /^\.*[^.].*(\.[^.]*)$/s.exec(splitLast(asText(path), '/')[1])?.[1] ?? '';
    return tuple([asText(path).slice(0, asText(path).length - extension.length), extension]);
  },
  'normpath(path)': (path) =>
    (/^\/\/(?!\/)/.test(asText(path)) ? '/' : '') + posix.normalize(asText(path)).replace(/(?<=.)\/$/, ''),
  'path_join(paths)': (paths) =>
    (!isList(paths) ? [paths] : paths.length > 0 ? paths : fail('there are no paths'))
      .map(asText)
      .reduce(
        (joined, part) =>
          part.startsWith('/') ? part : joined === '' || joined.endsWith('/') ? joined + part : `${joined}/${part}`,
        '',
      ),
  'commonpath(paths)': (paths) => commonPath(iterate(paths).map(asText)),
  'realpath(path)'(path) {
    return realPath(pathToRead(this, path));
  },
  'relpath(path, start?)'(path, start = '.') {
    return posix.relative(absolute(this, start ?? '.'), absolute(this, path)) || '.';
  },
  'expanduser(path)'(path) {
    return asText(path).replace(/^~([^/]*)/, (written, user: string) => {
      if (user !== '') return homeOf(user) ?? written;
      this.evaluation.beforeRead('env', 'HOME');
      return homeFolder(this.evaluation.environment.context.env);
    });
  },
  'expandvars(path)'(path) {
    for (const [, name = ''] of asText(path).matchAll(/\$\{?(\w+)/g)) this.evaluation.beforeRead('env', name);
    // The space keeps a leading ~ as it is.
    return expandPath(` ${asText(path)}`, this.evaluation.environment.context.env).slice(1);
  },
  'fileglob(pathname)'(pattern) {
    const { cwd } = this.evaluation.environment.context;
    pathToRead(this, pattern);
    return expandGlob(asText(pattern), cwd).filter((path) => isFile(posix.resolve(cwd, path)));
  },
};
