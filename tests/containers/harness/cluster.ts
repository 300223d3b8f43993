import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect as connectSocket, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { packageRoot } from '../../../module_utils/package-root.ts';
import { kubernetesServer } from '../../../sandbox/tools/catalog.ts';
import { connect, type TestCluster, uniqueName } from '../../support/cluster.ts';
import { needLinux, needProgram, needRoot, skip } from '../../support/skips.ts';
import { toolPath } from '../../support/tools.ts';
import { API_SOCKET, type InsideOrders, splice } from './link.ts';
import { runtimeFolder } from './runtime.ts';

export { NODE_NAME } from './link.ts';

const NAMESPACES = ['--net', '--mount', '--pid', '--fork', '--mount-proc', '--kill-child'];

function needContainers(): void {
  needLinux();
  needRoot();
  // The container runtime comes from Debian.
  needProgram('apt-get');
  if (spawnSync('unshare', [...NAMESPACES, 'true']).status !== 0) skip('this machine does not allow unshare');
}

async function start(): Promise<TestCluster> {
  const programs: Record<string, string> = { etcd: await toolPath('etcd'), kubelet: await toolPath('kubelet') };
  for (const name of kubernetesServer.programs) programs[name] = await toolPath('kubernetes', name);
  const cgroup = uniqueName('runbook-test');
  const runtime = await runtimeFolder();
  // Not a `tempFolder`: the kubelet writes here until after this process has ended.
  const folder = mkdtempSync(join(tmpdir(), 'runbook-node-'));
  const orders: InsideOrders = { shared: folder, runtime, cgroup, programs };
  const script = fileURLToPath(new URL('inside.ts', import.meta.url));
  // The shell stays as process 1, to reap what the containers leave behind.
  const command = ['sh', '-c', '"$@"; exit', 'sh', process.execPath, '--import', 'tsx', script, JSON.stringify(orders)];
  const env = { PATH: process.env.PATH, HOME: folder, FOLDER: folder };
  // Control groups and that folder outlive the namespaces.
  const thenTidy = `"$@"; find /sys/fs/cgroup -type d -path '*/${cgroup}*' -delete 2>/dev/null; rm -rf "$FOLDER"`;
  const args = ['-c', thenTidy, 'sh', 'unshare', ...NAMESPACES, ...command];
  const inside = spawn('sh', args, { cwd: packageRoot, env, detached: true });
  const [ready] = await Promise.race([
    once(createInterface({ input: inside.stdout }), 'line'),
    text(inside.stderr).then((errors) => [new Error(`the container cluster did not start:\n${errors}`)]),
  ]);
  if (ready instanceof Error) throw ready;

  // It ends when its input does, so nothing here need keep this process alive or stop it.
  for (const handle of [inside, ...(inside.stdio as Socket[])]) handle.unref();
  const relay = createServer({ noDelay: true }, (socket) => {
    splice(socket.unref(), connectSocket(join(folder, API_SOCKET)).unref());
  });
  await once(relay.listen(0, '127.0.0.1').unref(), 'listening');
  const config = JSON.parse(ready);
  config.clusters[0].cluster.server = `https://127.0.0.1:${(relay.address() as AddressInfo).port}`;
  const kubeconfig = join(folder, 'kubeconfig');
  writeFileSync(kubeconfig, JSON.stringify(config), { mode: 0o600 });
  return connect(kubeconfig);
}

let shared: Promise<TestCluster> | undefined;

/**
 * This process's one-node cluster with a real kubelet and containerd. Every image is BusyBox, except that a name with
 * "missing" in it cannot be pulled. Its traffic passes through this process, so never wait for a client synchronously.
 */
export function containerCluster(): Promise<TestCluster> {
  shared ??= start();
  return shared;
}

/** A suite that needs `containerCluster`. Where that cannot run, it is skipped. */
export function describeWithContainers(title: string, suite: () => void): void {
  describe(title, () => {
    before(needContainers);
    suite();
  });
}
