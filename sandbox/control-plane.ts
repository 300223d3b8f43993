import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { type Access, Api } from './api.ts';
import type { Processes } from './processes.ts';
import { CERTIFICATE_FILE, type DaemonOrders, KUBECONFIG_FILE, SERVER_FILE } from './protocol.ts';

// Paths are relative to the sandbox's folder, where every program runs: a socket's path may be only about 100 bytes.
export const KEY_FILE = 'certs/apiserver.key';
export const CLUSTER_NETWORK_SOCKET = 'network.sock';
// etcd has no password, so it listens on sockets in the private folder. It wants their names to look like host:port.
const ETCD_SOCKET = 'localhost:2379';
const ETCD_PEER_SOCKET = 'localhost:2380';

export interface ControlPlane {
  readonly api: Api;
  readonly server: string;
}

function flags(values: Readonly<Record<string, string | number | boolean>>): string[] {
  return Object.entries(values).map(([name, value]) => `--${name}=${value}`);
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

function kubeconfigText(name: string, { server, ca = '', token }: Access): string {
  const cluster = { server, 'certificate-authority-data': Buffer.from(ca).toString('base64') };
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  };
  return `${JSON.stringify(kubeconfig, null, 2)}\n`;
}

/** Sends what the API server addresses to nodes, pods and Services to the simulated node, never to the real network. */
const egressConfiguration = {
  apiVersion: 'apiserver.k8s.io/v1beta1',
  kind: 'EgressSelectorConfiguration',
  egressSelections: [
    {
      name: 'cluster',
      connection: { proxyProtocol: 'HTTPConnect', transport: { uds: { udsName: CLUSTER_NETWORK_SOCKET } } },
    },
  ],
};

const etcdFlags = flags({
  'data-dir': 'etcd',
  'listen-client-urls': `unix://${ETCD_SOCKET}`,
  'advertise-client-urls': `unix://${ETCD_SOCKET}`,
  'listen-peer-urls': `unix://${ETCD_PEER_SOCKET}`,
  // A lone member need not wait a second to elect itself.
  'heartbeat-interval': 20,
  'election-timeout': 100,
});

const apiServerFlags = flags({
  'etcd-servers': `unix://${ETCD_SOCKET}`,
  'cert-dir': 'certs',
  'bind-address': '127.0.0.1',
  'advertise-address': '127.0.0.1',
  'endpoint-reconciler-type': 'none',
  'token-auth-file': 'tokens.csv',
  'authorization-mode': 'RBAC',
  'service-account-issuer': 'https://kubernetes.default.svc',
  'service-account-key-file': 'accounts.key',
  'service-account-signing-key-file': 'accounts.key',
  'service-cluster-ip-range': '10.96.0.0/16',
  'allow-privileged': true,
  'egress-selector-config-file': 'egress.json',
  'kubelet-preferred-address-types': 'InternalIP',
  // Only the node lifecycle controller would lift this plugin's taint.
  'disable-admission-plugins': 'TaintNodesByCondition',
});

const clientFlags = flags({
  kubeconfig: KUBECONFIG_FILE,
  'leader-elect': false,
  'secure-port': 0,
  'kube-api-qps': 500,
  'kube-api-burst': 1000,
});

const controllerFlags = flags({
  'service-account-private-key-file': 'accounts.key',
  'root-ca-file': CERTIFICATE_FILE,
  'flex-volume-plugin-dir': 'volume-plugins',
  // The simulated node sends no heartbeats, and must not be written off after a laptop has slept.
  controllers: '*,-nodelifecycle',
});

/** Starts etcd, the API server, the controllers and the scheduler, and waits until pods can be created. */
export async function startControlPlane(orders: DaemonOrders, processes: Processes): Promise<ControlPlane> {
  const path = (name: string): string => join(orders.folder, name);
  const write = (name: string, content: string | Buffer): void => writeFileSync(path(name), content, { mode: 0o600 });
  const start = (name: string, args: readonly string[], env: Record<string, string> = {}): void =>
    processes.start(name, { program: orders.programs[name] ?? name, args, env });

  // As variables, because an etcd from PATH that does not know one only warns.
  start('etcd', etcdFlags, { ETCD_UNSAFE_NO_FSYNC: String(!orders.durable), ETCD_UNSUPPORTED_ARCH: process.arch });
  const token = randomBytes(24).toString('hex');
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  write('tokens.csv', `${token},admin,admin,system:masters\n`);
  write('accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }));
  write('egress.json', JSON.stringify(egressConfiguration));
  await processes.until('etcd', () => existsSync(path(ETCD_SOCKET)));

  const port = await freePort();
  start('kube-apiserver', [...apiServerFlags, `--secure-port=${port}`], { GOGC: '200' });
  // The API server signs its own certificate, and writes the key after it.
  await processes.until('the API server', () => existsSync(path(KEY_FILE)));
  const access = { server: `https://127.0.0.1:${port}`, ca: readFileSync(path(CERTIFICATE_FILE), 'utf8'), token };
  write(KUBECONFIG_FILE, kubeconfigText(orders.name, access));
  write(SERVER_FILE, access.server);
  const api = new Api(access);
  await processes.until('the API server', () => api.answers('/readyz'));

  start('kube-controller-manager', [...clientFlags, ...controllerFlags]);
  start('kube-scheduler', clientFlags);
  await processes.until('the controller manager', () =>
    api.answers('/api/v1/namespaces/default/serviceaccounts/default'),
  );
  return { api, server: access.server };
}
