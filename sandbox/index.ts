import { type ChildProcess, fork } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { errorMessage, RunbookError } from '../module_utils/errors.ts';
import type { Environment } from '../module_utils/files.ts';
import { packageRoot } from '../module_utils/package-root.ts';
import { findProgram } from '../module_utils/process.ts';
import { type DaemonOrders, type DaemonReport, KUBECONFIG_FILE } from './protocol.ts';
import type { Setup } from './setup.ts';
import { etcd, helm, kubernetesServer } from './tools/catalog.ts';
import { providePrograms } from './tools/install.ts';

export const DEFAULT_NAME = 'sandbox';

export interface Sandbox {
  readonly kubeconfig: string;
  readonly server: string;
  /** The caller's environment, aimed at the sandbox and at no other cluster, with helm on PATH. */
  readonly env: Environment;
  /** Ends the sandbox and removes its data. The same happens by itself when this process ends, however it ends. */
  stop(): Promise<void>;
}

/** Variables that would win over KUBECONFIG and aim a module or helm at another cluster. */
export function namesAnotherCluster(variable: string): boolean {
  return /^(K8S_AUTH_|HELM_KUBE|KUBERNETES_(SERVICE_|MASTER))/.test(variable);
}

/** The folder to add to PATH for helm, which is installed first if need be; none if helm is on PATH. */
export async function helmFolder(setup: Setup): Promise<string | undefined> {
  if (findProgram('helm', setup.env)) return undefined;
  return Object.values(await providePrograms(helm, setup)).map(dirname)[0];
}

/** The servers come first, so that a machine for which there are none downloads nothing in vain. */
export async function controlPlanePrograms(setup: Setup): Promise<Record<string, string>> {
  return { ...(await providePrograms(kubernetesServer, setup)), ...(await providePrograms(etcd, setup)) };
}

async function dismiss(daemon: ChildProcess): Promise<void> {
  if (daemon.exitCode !== null || daemon.signalCode !== null) return;
  daemon.ref();
  if (daemon.connected) daemon.disconnect();
  await once(daemon, 'exit');
}

/** Starts the process that holds a sandbox, and waits until the cluster is ready. */
export async function launch(
  orders: Omit<DaemonOrders, 'programs'>,
  setup: Setup,
  triesLeft = 3,
): Promise<{ daemon: ChildProcess; server: string }> {
  const programs = await controlPlanePrograms(setup);
  setup.signal?.throwIfAborted();
  setup.progress?.('Starting a sandbox');
  // In its own process group, so that a Ctrl-C leaves the cluster up while the run settles.
  const daemon = fork(join(packageRoot, 'dist', 'sandbox.cjs'), [JSON.stringify({ ...orders, programs })], {
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    execArgv: [],
    env: { PATH: setup.env.PATH, HOME: setup.env.HOME },
  });
  try {
    const [report] = (await Promise.race([
      once(daemon, 'message', { signal: setup.signal }),
      once(daemon, 'disconnect').then(() => [{ error: 'its process ended' }]),
    ])) as [DaemonReport];
    if ('error' in report) throw new RunbookError(`The sandbox did not start: ${report.error}`);
    daemon.unref();
    daemon.channel?.unref();
    return { daemon, server: report.server };
  } catch (error) {
    await dismiss(daemon);
    setup.signal?.throwIfAborted();
    // Another program can take the chosen port in the moment before the API server does.
    if (triesLeft > 1 && errorMessage(error).includes('address already in use'))
      return launch(orders, setup, triesLeft - 1);
    throw error;
  }
}

/** Starts a throwaway cluster. `name` names the context in its kubeconfig. */
export async function startSandbox(setup: Setup, name: string = DEFAULT_NAME, durable = false): Promise<Sandbox> {
  await controlPlanePrograms(setup);
  const path = [setup.env.PATH, await helmFolder(setup)].filter(Boolean).join(delimiter);
  const folder = resolve(setup.env.TMPDIR || tmpdir(), `runbook-sandbox-${randomBytes(6).toString('hex')}`);
  const { daemon, server } = await launch({ name, folder, kept: false, durable }, setup);
  const kubeconfig = join(folder, KUBECONFIG_FILE);
  const inherited = Object.entries(setup.env).filter(([variable]) => !namesAnotherCluster(variable));
  return {
    kubeconfig,
    server,
    env: {
      ...Object.fromEntries(inherited),
      PATH: path,
      KUBECONFIG: kubeconfig,
      // helm and kubectl would otherwise leave a folder in ~/.kube/cache for every sandbox's port.
      KUBECACHEDIR: join(folder, 'client-cache'),
      RUNBOOK_SANDBOX: kubeconfig,
    },
    stop: () => dismiss(daemon),
  };
}
