import { lstatSync, readdirSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { errorCode } from '../errors.ts';
import type { RunContext } from '../module.ts';
import { createTemporaryFolder, removeTemporaryFolder } from '../temporary-folders.ts';

/** `undefined` when nothing is there. A link is described itself unless `follow` is set. */
export function statsOf(path: string, follow = false): Stats | undefined {
  try {
    return (follow ? statSync : lstatSync)(path, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === 'ENOTDIR' || errorCode(error) === 'ELOOP') return undefined;
    throw error;
  }
}

export type PathState = 'absent' | 'link' | 'directory' | 'hard' | 'file';

export function stateOf(stats: Stats | undefined): PathState {
  if (!stats) return 'absent';
  if (stats.isSymbolicLink()) return 'link';
  if (stats.isDirectory()) return 'directory';
  return stats.nlink > 1 ? 'hard' : 'file';
}

/** Where a link leads, even when nothing is there yet. Any other path comes back as it is. */
export function followLink(path: string): string {
  if (!statsOf(path)?.isSymbolicLink()) return path;
  return statsOf(path, true) ? realpathSync(path) : resolve(dirname(path), readlinkSync(path));
}

export function isInside(folder: string, path: string): boolean {
  return relative(folder, path).split('/')[0] !== '..';
}

/** The folders that must be created for this one to exist, outermost first. */
export function missingFolders(folder: string): string[] {
  return statsOf(folder) ? [] : [...missingFolders(dirname(folder)), folder];
}

/** Everything under a folder, parents first. Links are listed and not entered. */
export function listTree(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? [path, ...listTree(path)] : [path];
  });
}

export function temporaryRoot(context: RunContext): string {
  return context.env.TMPDIR || tmpdir();
}

export async function withTemporaryFolder<T>(parent: string, use: (folder: string) => Promise<T>): Promise<T> {
  const folder = createTemporaryFolder(join(parent, '.runbook-'));
  try {
    return await use(folder);
  } finally {
    removeTemporaryFolder(folder);
  }
}
