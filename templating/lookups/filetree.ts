import { lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { accountName } from '../../module_utils/builtin/accounts.ts';
import { PERMISSION_BITS } from '../../module_utils/builtin/modes.ts';
import { isFolder } from '../../module_utils/files.ts';
import { type Dict, makeFloat } from '../../module_utils/values.ts';
import { asText } from '../python/protocols.ts';
import { type BuiltinLookup, readOptions } from './options.ts';

function describe(root: string, path: string): Dict {
  const full = join(root, path);
  const stats = lstatSync(full);
  const kind: Dict = stats.isSymbolicLink()
    ? { state: 'link', src: readlinkSync(full) }
    : stats.isDirectory()
      ? { state: 'directory' }
      : { state: 'file', src: full };
  return {
    root,
    path,
    ...kind,
    uid: stats.uid,
    gid: stats.gid,
    owner: accountName('user', stats.uid) ?? stats.uid,
    group: accountName('group', stats.gid) ?? stats.gid,
    mode: `0${(stats.mode & PERMISSION_BITS).toString(8).padStart(3, '0')}`,
    size: stats.size,
    mtime: makeFloat(stats.mtimeMs / 1000),
    ctime: makeFloat(stats.ctimeMs / 1000),
  };
}

/** A folder's folders, then its files, then what is in each of its folders. */
function pathsBelow(root: string, folder: string): string[] {
  const entries = readdirSync(join(root, folder), { withFileTypes: true });
  const paths = (areFolders: boolean): string[] =>
    entries.filter((entry) => entry.isDirectory() === areFolders).map(({ name }) => join(folder, name));
  return [
    ...paths(true).sort(),
    ...paths(false).sort(),
    ...paths(true)
      .sort()
      .flatMap((path) => pathsBelow(root, path)),
  ];
}

/** Of the entries with one relative path, that of the first tree is kept. */
const filetree: BuiltinLookup = (terms, given, context) => {
  readOptions(given, {}, context);
  const found = new Map<string, Dict>();
  for (const term of terms.map(asText)) {
    const [parent, name] = term.endsWith('/') ? [term, ''] : [dirname(term), basename(term)];
    const base = context.findFile(parent, 'files');
    const root = base === undefined ? undefined : `${base}/${name}`;
    if (root === undefined || !isFolder(root)) continue;
    for (const path of pathsBelow(root, '')) if (!found.has(path)) found.set(path, describe(root, path));
  }
  return [...found.values()];
};

export default filetree;
