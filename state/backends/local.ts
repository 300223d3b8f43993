import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { errorCode } from '../../module_utils/errors.ts';
import { createFolder, readText } from '../../module_utils/files.ts';
import type { Backend, Slot } from './backend.ts';

function versionOf(path: string): string | undefined {
  const stats = fs.statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.ino}-${stats.mtimeNs}-${stats.size}`;
}

function syncFolder(folder: string): void {
  const descriptor = fs.openSync(folder, 'r');
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** The file is whole or as it was, whenever the process dies or the disk fills. */
function writeWhole(path: string, text: string, expected: string | undefined): string | undefined {
  createFolder(dirname(path));
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    fs.writeFileSync(draft, text, { mode: 0o600, flush: true });
    if (versionOf(path) !== expected) return undefined;
    // Unlike a rename, a link fails if another run got there first.
    if (expected === undefined) fs.linkSync(draft, path);
    else fs.renameSync(draft, path);
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return undefined;
    throw error;
  } finally {
    fs.rmSync(draft, { force: true });
  }
  syncFolder(dirname(path));
  return versionOf(path);
}

function append(path: string, text: string, expected: string): string | undefined {
  if (versionOf(path) !== expected) return undefined;
  fs.appendFileSync(path, text, { flush: true });
  return versionOf(path);
}

export function localBackend(location: string): Backend {
  const file = fs.existsSync(location) ? fs.realpathSync(location) : location;
  const pathOf = (slot: Slot): string => (slot === 'state' ? file : `${file}.lock`);
  return {
    location,
    isRemote: false,
    async read(slot) {
      const version = versionOf(pathOf(slot));
      return version === undefined ? undefined : { text: readText(pathOf(slot)), version };
    },
    write: async (slot, text, expected) => writeWhole(pathOf(slot), text, expected),
    journal: { mostLines: Infinity, append: async (text, expected) => append(file, text, expected) },
    removeLock: async () => fs.rmSync(pathOf('lock'), { force: true }),
  };
}
