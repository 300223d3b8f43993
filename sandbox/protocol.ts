/** What the process that holds a sandbox is told, as its one argument. */
export interface DaemonOrders {
  readonly name: string;
  /** The daemon makes this folder, keeps everything in it, and removes it. */
  readonly folder: string;
  /** Whether the sandbox outlives the process that started it. */
  readonly kept: boolean;
  /** Whether etcd syncs each write to disk, as a real cluster's does. Only a benchmark wants that. */
  readonly durable?: boolean | undefined;
  readonly programs: Readonly<Record<string, string>>;
}

export type DaemonReport = { readonly server: string } | { readonly error: string };

export const KUBECONFIG_FILE = 'kubeconfig';
export const CERTIFICATE_FILE = 'certs/apiserver.crt';
/** Holds the API server's URL. The kubeconfig does too, but other tools may rewrite that. */
export const SERVER_FILE = 'server';

/** A link to the daemon's process id, made once it is ready. Removing it ends the sandbox, so no id is ever signalled. */
export const RUNNING_LINK = 'running';
