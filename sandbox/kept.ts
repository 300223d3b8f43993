import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RunbookError } from '../module_utils/errors.ts';
import { Api } from './api.ts';
import { launch } from './index.ts';
import { isRunning, linkedPid, withLock } from './lock.ts';
import { CERTIFICATE_FILE, KUBECONFIG_FILE, RUNNING_LINK, SERVER_FILE } from './protocol.ts';
import { type Setup, sandboxesFolder } from './setup.ts';

/** How long `down` waits for a sandbox to remove its own folder. */
const STOP_TIMEOUT_MS = 10_000;

export interface KeptSandbox {
  readonly kubeconfig: string;
  readonly server: string;
}

function folderOf(name: string, setup: Setup): string {
  if (!/^[A-Za-z0-9][\w-]{0,62}$/.test(name)) {
    throw new RunbookError(`'${name}' cannot name a sandbox`, {
      hint: 'Use up to 63 letters, digits, dashes and underscores, starting with a letter or digit.',
    });
  }
  return join(sandboxesFolder(setup.env), name);
}

/** The sandbox of this name, if it is up. */
export async function findSandbox(name: string, setup: Setup): Promise<KeptSandbox | undefined> {
  const folder = folderOf(name, setup);
  const pid = linkedPid(join(folder, RUNNING_LINK));
  if (pid === undefined || !isRunning(pid)) return undefined;
  // After a restart of the machine the id may be another program's, so the server must answer too.
  const server = readFileSync(join(folder, SERVER_FILE), 'utf8');
  const api = new Api({ server, ca: readFileSync(join(folder, CERTIFICATE_FILE), 'utf8') });
  const alive = await api.answers('/version').finally(() => api.close());
  return alive ? { kubeconfig: join(folder, KUBECONFIG_FILE), server } : undefined;
}

async function remove(folder: string): Promise<void> {
  const link = join(folder, RUNNING_LINK);
  const pid = linkedPid(link);
  rmSync(link, { force: true });
  const deadline = Date.now() + STOP_TIMEOUT_MS;
  while (pid !== undefined && isRunning(pid) && existsSync(folder) && Date.now() < deadline) await sleep(20);
  rmSync(folder, { recursive: true, force: true });
}

/** Starts a sandbox that outlives this process, unless it is already up. */
export function bringUp(name: string, setup: Setup): Promise<KeptSandbox & { readonly started: boolean }> {
  const folder = folderOf(name, setup);
  return withLock(`${folder}.lock`, setup, async () => {
    const running = await findSandbox(name, setup);
    if (running) return { ...running, started: false };
    await remove(folder);
    const { server } = await launch({ name, folder, kept: true }, setup);
    return { kubeconfig: join(folder, KUBECONFIG_FILE), server, started: true };
  });
}

/** Ends a kept sandbox and removes its data. Tells whether there was one. */
export function bringDown(name: string, setup: Setup): Promise<boolean> {
  const folder = folderOf(name, setup);
  return withLock(`${folder}.lock`, setup, async () => {
    const existed = existsSync(folder);
    await remove(folder);
    return existed;
  });
}
