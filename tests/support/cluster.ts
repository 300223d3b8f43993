import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { load } from 'js-yaml';
import { type Access, Api } from '../../sandbox/api.ts';
import { startSandbox } from '../../sandbox/index.ts';
import { toolsFolder } from '../../sandbox/setup.ts';
import { builtCommand } from './command.ts';
import { tempFolder } from './folders.ts';
import { toolFolder } from './tools.ts';

export interface TestCluster extends Access {
  readonly kubeconfig: string;
  /** A whole environment: KUBECONFIG, Helm 4 on PATH, and a HOME and Helm folders of its own. */
  readonly env: Record<string, string>;
  /** Creates a namespace with a unique name, ready for pods. */
  namespace(prefix?: string): Promise<string>;
  /** Any status. A PATCH is a JSON merge patch unless `contentType` says otherwise. */
  request(method: string, path: string, body?: unknown, contentType?: string): Promise<{ status: number; body: any }>;
  /** The reply's body; throws unless the request succeeded. */
  send(method: string, path: string, body?: unknown, contentType?: string): Promise<any>;
  /** The object or list, or `undefined` when there is none. */
  get(path: string): Promise<any>;
}

export function uniqueName(prefix = 'test'): string {
  return `${prefix}-${randomBytes(4).toString('hex')}`;
}

/** Polls until `check` gives something truthy, and returns that. */
export async function eventually<T>(check: () => T | Promise<T>, seconds = 60): Promise<NonNullable<T>> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const result = await check();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`still false after ${seconds} s: ${check.toString()}`);
    await sleep(50);
  }
}

/** An environment with none of the user's files. It shares only the cache of installed programs. */
export async function isolatedEnv(helm: 'helm3' | 'helm4' = 'helm4'): Promise<Record<string, string>> {
  const home = tempFolder();
  return {
    PATH: [await toolFolder(helm), process.env.PATH].join(delimiter),
    HOME: home,
    XDG_CACHE_HOME: dirname(dirname(toolsFolder(process.env))),
    HELM_CACHE_HOME: join(home, 'helm/cache'),
    HELM_CONFIG_HOME: join(home, 'helm/config'),
    HELM_DATA_HOME: join(home, 'helm/data'),
  };
}

/** The same, once the control plane's programs are in the cache: for tests that start sandboxes of their own. */
export async function sandboxEnv(): Promise<Record<string, string>> {
  builtCommand();
  await toolFolder('etcd');
  await toolFolder('kubernetes');
  return isolatedEnv();
}

function readAccess(kubeconfig: string): Access {
  const config: any = load(readFileSync(kubeconfig, 'utf8'));
  const named = (list: any[], name: string) => list.find((entry) => entry.name === name);
  const { context } = named(config.contexts, config['current-context']);
  const { cluster } = named(config.clusters, context.cluster);
  const { user } = named(config.users, context.user);
  const decode = (data?: string) => data && Buffer.from(data, 'base64').toString();
  return {
    server: cluster.server,
    ca: decode(cluster['certificate-authority-data']),
    token: user.token,
    cert: decode(user['client-certificate-data']),
    key: decode(user['client-key-data']),
  };
}

/** The helpers for the cluster of a kubeconfig whose credentials are inline. */
export async function connect(kubeconfig: string, created: string[] = []): Promise<TestCluster> {
  const access = readAccess(kubeconfig);
  const api = new Api(access);
  const get = async (path: string) => {
    const { status, body } = await api.request('GET', path);
    if (status !== 200 && status !== 404) throw new Error(`GET ${path}: ${status} ${JSON.stringify(body)}`);
    return status === 200 ? body : undefined;
  };
  return {
    ...access,
    kubeconfig,
    env: { ...(await isolatedEnv()), KUBECONFIG: kubeconfig },
    request: (...args) => api.request(...args),
    send: (...args) => api.send(...args),
    get,
    async namespace(prefix) {
      const name = uniqueName(prefix);
      await api.send('POST', '/api/v1/namespaces', { metadata: { name } });
      created.push(name);
      await eventually(() => get(`/api/v1/namespaces/${name}/serviceaccounts/default`));
      return name;
    },
  };
}

export async function openCluster(durable = false): Promise<TestCluster> {
  const given = process.env.RUNBOOK_TEST_KUBECONFIG;
  if (!given) {
    const sandbox = await startSandbox({ env: await sandboxEnv() }, undefined, durable);
    process.once('beforeExit', () => void sandbox.stop());
    return connect(sandbox.kubeconfig);
  }
  const created: string[] = [];
  const cluster = await connect(resolve(given), created);
  process.once('beforeExit', () => {
    for (const name of created) void cluster.request('DELETE', `/api/v1/namespaces/${name}`);
  });
  return cluster;
}

let shared: Promise<TestCluster> | undefined;

/** This process's one control plane: the one that RUNBOOK_TEST_KUBECONFIG names, or a sandbox started on first use. */
export function testCluster(): Promise<TestCluster> {
  shared ??= openCluster();
  return shared;
}
