/** The worker's main process, which has ansible-core imported and forks on each connection to its socket. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import type { VaultPassword } from '../../loader/vault.ts';
import { errorMessage, RunbookError } from '../../module_utils/errors.ts';
import type { Environment } from '../../module_utils/files.ts';
import { packageRoot } from '../../module_utils/package-root.ts';
import { keepTail } from '../lines.ts';
import { Channel } from './channel.ts';

export interface ServerOptions {
  readonly cwd: string;
  readonly env: Environment;
  readonly playbookFolders: readonly string[];
  readonly modulePath: readonly string[];
  readonly passwords: readonly VaultPassword[];
}

export interface Server {
  readonly python: string;
  readonly channel: Channel;
  fork(): Channel;
  /** Resolves once it has ended its forks and removed its files. */
  stop(): Promise<void>;
}

/** How long the main process may take to leave, since a plugin may hang as it is imported. */
const STOP_MILLISECONDS = 2000;

export async function startServer(python: string, options: ServerOptions): Promise<Server> {
  const { cwd, env, playbookFolders, modulePath, passwords } = options;
  // Detached, so that Ctrl-C reaches it only through us. It ends when its input does, even if runbook is killed.
  const child = spawn(python, ['-X', 'utf8', join(packageRoot, 'executors/python/worker.py')], {
    cwd,
    env,
    detached: true,
  });
  const lastWords = keepTail(child.stderr);
  const channel = new Channel(child.stdout as Socket, child.stdin, lastWords);
  const ended = once(child, 'exit').catch(() => undefined);
  const stop = async (): Promise<void> => {
    child.ref();
    child.stdin.end();
    const timer = setTimeout(() => child.kill(), STOP_MILLISECONDS);
    await ended;
    clearTimeout(timer);
  };
  let folder: string;
  try {
    await once(child, 'spawn');
    const settings = { playbook_folders: playbookFolders, module_path: modulePath, passwords };
    ({ folder } = await channel.request<{ folder: string }>('start', settings));
  } catch (cause) {
    await stop();
    throw new RunbookError(
      `Could not start Ansible with ${python}: ${lastWords().split('\n').at(-1) || errorMessage(cause)}`,
      {
        cause,
        hint: 'runbook needs ansible-core 2.15 or later. RUNBOOK_PYTHON names the Python that has it.',
      },
    );
  }
  for (const handle of [child, child.stdin as Socket, child.stderr as Socket]) handle.unref();
  const fork = (): Channel => {
    const socket = connect(join(folder, 'socket'));
    return new Channel(socket, socket, lastWords);
  };
  return { python, channel, fork, stop };
}
