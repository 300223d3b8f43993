import type { Stats } from 'node:fs';
import { makeFloat } from '../values.ts';
import { accountName } from './accounts.ts';
import { checksumAlgorithms } from './content.ts';
import { PERMISSION_BITS } from './modes.ts';

export const checksumAlgorithmOption = {
  type: 'str',
  default: 'sha1',
  choices: checksumAlgorithms,
  aliases: ['checksum', 'checksum_algo'],
} as const;

/** From the lowest bit of a mode upwards; the sticky bit has no key. */
const bitNames = ['xoth', 'woth', 'roth', 'xgrp', 'wgrp', 'rgrp', 'xusr', 'wusr', 'rusr', '', 'isgid', 'isuid'];

/** What stat and find both report about a path. */
export function describeStats(path: string, stats: Stats): Record<string, unknown> {
  return {
    path,
    mode: (stats.mode & PERMISSION_BITS).toString(8).padStart(4, '0'),
    isdir: stats.isDirectory(),
    ischr: stats.isCharacterDevice(),
    isblk: stats.isBlockDevice(),
    isreg: stats.isFile(),
    isfifo: stats.isFIFO(),
    islnk: stats.isSymbolicLink(),
    issock: stats.isSocket(),
    uid: stats.uid,
    gid: stats.gid,
    size: stats.size,
    inode: stats.ino,
    dev: stats.dev,
    nlink: stats.nlink,
    atime: makeFloat(stats.atimeMs / 1000),
    mtime: makeFloat(stats.mtimeMs / 1000),
    ctime: makeFloat(stats.ctimeMs / 1000),
    ...Object.fromEntries(bitNames.flatMap((name, bit) => (name ? [[name, ((stats.mode >> bit) & 1) === 1]] : []))),
    pw_name: accountName('user', stats.uid) ?? '',
    gr_name: accountName('group', stats.gid) ?? '',
  };
}
