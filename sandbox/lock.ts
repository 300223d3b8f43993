import { readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../module_utils/errors.ts';
import { createFolder } from '../module_utils/files.ts';
import type { Setup } from './setup.ts';

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** The process that a link names. A link is made and read in one step, which a file with contents is not. */
export function linkedPid(path: string): number | undefined {
  try {
    return Number(readlinkSync(path));
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

function tryLock(path: string): boolean {
  try {
    symlinkSync(String(process.pid), path);
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  }
}

/** Runs `work` while no other process holds `path`. The lock of a process that has died is taken over. */
export async function withLock<T>(path: string, setup: Setup, work: () => Promise<T>): Promise<T> {
  createFolder(dirname(path), 0o700);
  let announced = false;
  while (!tryLock(path)) {
    const holder = linkedPid(path);
    if (holder === undefined) continue;
    if (isRunning(holder)) {
      if (!announced) setup.progress?.(`Waiting for process ${holder}, which holds ${path}`);
      announced = true;
      await sleep(100, undefined, { signal: setup.signal });
    } else {
      // Two waiters may see the same dead holder; the slower must not remove the lock that the faster has just taken.
      await withLock(`${path}.takeover`, setup, async () => {
        if (linkedPid(path) === holder) rmSync(path);
      });
    }
  }
  try {
    return await work();
  } finally {
    rmSync(path, { force: true });
  }
}
