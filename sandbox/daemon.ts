// The process that holds one sandbox, bundled on its own as dist/sandbox.cjs.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { errorMessage } from '../module_utils/errors.ts';
import { startControlPlane } from './control-plane.ts';
import { linkedPid } from './lock.ts';
import { serveClusterNetwork } from './node/network.ts';
import { startNode } from './node/node.ts';
import { Processes } from './processes.ts';
import { type DaemonOrders, type DaemonReport, RUNNING_LINK } from './protocol.ts';

const LINK_CHECK_MS = 100;

function report(message: DaemonReport): void {
  // The callback takes the error of a parent that has gone.
  process.send?.(message, () => {});
}

/** A shell that outlives this process by a moment, to clean up even after a kill -9. Its `read` ends when we do. */
function startWatchdog(folder: string): ChildProcess {
  const script =
    'read _; kill -s KILL -- "-$1"; PATH=$PATH:/usr/bin:/bin; rm -rf -- "$2" || { sleep 1; rm -rf -- "$2"; }';
  const args = ['-c', script, 'runbook-sandbox-watchdog', String(process.pid), folder];
  return spawn('/bin/sh', args, { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
}

async function hold(orders: DaemonOrders): Promise<void> {
  const { folder } = orders;
  const ending = new AbortController();
  const ended = once(ending.signal, 'abort');
  let independent = false;
  for (const name of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(name, () => ending.abort());
  process.on('disconnect', () => independent || ending.abort());
  if (!process.connected) return;

  process.umask(0o077);
  mkdirSync(folder);
  process.chdir(folder);
  const watchdog = startWatchdog(folder);
  const processes = new Processes(folder, ending.signal);
  let linkCheck: NodeJS.Timeout | undefined;
  try {
    serveClusterNetwork(ending.signal);
    const { api, server } = await startControlPlane(orders, processes);
    await startNode(api, ending.signal);
    processes.keepRunning();
    const link = join(folder, RUNNING_LINK);
    symlinkSync(String(process.pid), link);
    linkCheck = setInterval(() => linkedPid(link) === process.pid || ending.abort(), LINK_CHECK_MS);
    independent = orders.kept;
    report({ server });
    await ended;
  } finally {
    ending.abort();
    clearInterval(linkCheck);
    await processes.killAll();
    rmSync(folder, { recursive: true, force: true });
    watchdog.kill();
    process.channel?.unref();
  }
}

hold(JSON.parse(process.argv[2] ?? '') as DaemonOrders).catch((error: unknown) =>
  report({ error: errorMessage(error) }),
);
