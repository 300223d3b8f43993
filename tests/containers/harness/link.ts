// What the two sides of the isolation share.
import type { Duplex } from 'node:stream';

export const NODE_NAME = 'node-1';

/** A socket in the shared folder: the only way into the cluster's network. */
export const API_SOCKET = 'api.sock';

export interface InsideOrders {
  shared: string;
  runtime: string;
  /** The control group that holds the containers' own. */
  cgroup: string;
  programs: Record<string, string>;
}

export function splice(one: Duplex, other: Duplex): void {
  one.on('error', () => other.destroy()).pipe(other);
  other.on('error', () => one.destroy()).pipe(one);
}
