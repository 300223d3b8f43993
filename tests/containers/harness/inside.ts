// Runs in new network, mount and PID namespaces. When it ends, so does every process, mount and interface in them.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';
import { basename, join } from 'node:path';
import { CLUSTER_NETWORK_SOCKET, startControlPlane } from '../../../sandbox/control-plane.ts';
import { Processes } from '../../../sandbox/processes.ts';
import { API_SOCKET, type InsideOrders, NODE_NAME, splice } from './link.ts';
import { REGISTRY_PORT, serveImages } from './registry.ts';

const NODE_ADDRESS = '10.200.0.1';
const CONTAINERD_SOCKET = '/run/containerd/containerd.sock';

/** The kubelet insists on setting these. Private copies keep the machine's own as they are. */
const TUNABLES = {
  'vm/overcommit_memory': 1,
  'vm/panic_on_oom': 0,
  'kernel/panic': 10,
  'kernel/panic_on_oops': 1,
  'kernel/keys/root_maxkeys': 1_000_000,
  'kernel/keys/root_maxbytes': 25_000_000,
};

const { shared, runtime, cgroup, programs }: InsideOrders = JSON.parse(process.argv[2]);
const folder = join(shared, 'private');
const run = (program: string, ...args: string[]) => execFileSync(program, args);
const processes = new Processes(folder, new AbortController().signal);

function isolate() {
  mkdirSync(folder);
  for (const path of [folder, '/run']) run('mount', '-t', 'tmpfs', 'tmpfs', path);
  process.chdir(folder);
  const busybox = join(runtime, 'bin/busybox');
  const ip = (command: string) => run(busybox, 'ip', ...command.split(' '));
  ip('link set lo up');
  ip('link add node0 type bridge');
  ip(`addr add ${NODE_ADDRESS}/24 dev node0`);
  ip('link set node0 up');
  for (const [name, value] of Object.entries(TUNABLES)) {
    writeFileSync(basename(name), `${value}\n`);
    if (existsSync(`/proc/sys/${name}`)) run('mount', '--bind', basename(name), `/proc/sys/${name}`);
  }
  run('mount', '--make-rshared', '/');
  serveImages(busybox);
}

function startContainerd() {
  mkdirSync('cni');
  const ipam = { type: 'host-local', subnet: '10.244.0.0/24', dataDir: join(folder, 'ipam') };
  const plugins = [{ type: 'bridge', bridge: 'cni0', isGateway: true, ipam }];
  writeFileSync('cni/10.conflist', JSON.stringify({ cniVersion: '0.4.0', name: 'pods', plugins }));
  writeFileSync(
    'containerd.toml',
    `version = 2
root = "${folder}/containerd"
[plugins."io.containerd.internal.v1.opt"]
path = "${folder}/containerd-opt"
[plugins."io.containerd.grpc.v1.cri"]
restrict_oom_score_adj = true
disable_apparmor = true
cni = { bin_dir = "${runtime}/usr/lib/cni", conf_dir = "${folder}/cni" }
registry.mirrors."*".endpoint = ["http://127.0.0.1:${REGISTRY_PORT}"]
`,
  );
  const env = { PATH: `${runtime}/usr/bin:${runtime}/usr/sbin:${process.env.PATH}` };
  processes.start('containerd', { program: `${runtime}/usr/bin/containerd`, args: ['-c', 'containerd.toml'], env });
}

function startKubelet() {
  const configuration = {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
    authorization: { mode: 'AlwaysAllow' },
    featureGates: { KubeletInUserNamespace: true },
    failSwapOn: false,
    cgroupsPerQOS: false,
    cgroupRoot: `/${cgroup}`,
    enforceNodeAllocatable: [],
    makeIPTablesUtilChains: false,
    evictionHard: { 'memory.available': '1Mi' },
    imageGCHighThresholdPercent: 100,
    nodeStatusUpdateFrequency: '1s',
    resolvConf: '',
    podLogsDir: join(folder, 'pod-logs'),
    volumePluginDir: join(folder, 'volume-plugins'),
  };
  writeFileSync('kubelet.json', JSON.stringify(configuration));
  const args = [
    '--config=kubelet.json',
    '--kubeconfig=kubeconfig',
    `--root-dir=${folder}/kubelet`,
    '--cert-dir=kubelet-pki',
    `--hostname-override=${NODE_NAME}`,
    `--node-ip=${NODE_ADDRESS}`,
  ];
  processes.start('kubelet', { program: programs.kubelet, args, env: {} });
}

/** The sandbox's API server reaches its node through a proxy. Here the node is real, so the proxy just connects. */
function serveClusterNetwork() {
  createHttpServer()
    .on('connect', (request, socket) => {
      const [host, port] = request.url.split(':');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      splice(socket, connect({ host, port: Number(port), noDelay: true }));
    })
    .listen(CLUSTER_NETWORK_SOCKET);
}

process.stdin.on('end', () => process.exit()).resume();
isolate();
startContainerd();
serveClusterNetwork();
const { api, server } = await startControlPlane({ name: 'containers', folder, kept: false, programs }, processes);
await processes.until('containerd', () => existsSync(CONTAINERD_SOCKET));
startKubelet();
await processes.until('the node', async () => {
  const { body }: any = await api.request('GET', `/api/v1/nodes/${NODE_NAME}`);
  return body.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;
});
const apiServer = { host: '127.0.0.1', port: Number(new URL(server).port), noDelay: true };
createServer((socket) => splice(socket, connect(apiServer))).listen(join(shared, API_SOCKET), () => {
  console.log(JSON.stringify(JSON.parse(readFileSync('kubeconfig', 'utf8'))));
});
