/** What one run keeps for each server and user that it talks to. The connection itself is the pool's. */
import { setMaxListeners } from 'node:events';
import type { RunContext, RunResource } from '../module.ts';
import { type DirectAccess, reconcileOf } from '../reconcile.ts';
import { userChannel } from '../user-channel.ts';
import type { Dict } from '../values.ts';
import type { Settings } from './connection/settings.ts';
import type { ApiResource } from './discovery.ts';
import { type ConnectionPool, connectionPool, keyOf, type Pooled } from './pool.ts';
import type { Expected } from './read-after-write/reads.ts';

/** What check mode would have created by now, so that what depends on it can be previewed too. */
export interface Preview {
  readonly namespaces: Set<string>;
  readonly kinds: ApiResource[];
  /** By path. */
  readonly objects: Map<string, Dict>;
  /** By path, the objects that would have been changed, as they would be. */
  readonly updated: Map<string, Dict>;
  /** The paths of real objects that would have been deleted. */
  readonly deleted: Set<string>;
}

export interface Session extends Pooled {
  /** As the task named them, and as a program that it starts gets them. */
  readonly settings: Settings;
  /** Where the settings name an operator's proxy: the way past it, which `connection` takes. */
  readonly direct: DirectAccess | undefined;
  readonly pool: ConnectionPool;
  readonly poolKey: string;
  /** Whether this run has listed the API groups. An earlier run's list may lack a kind. */
  hasListedGroups: boolean;
  /** When this run last wrote the CRD of each `Kind.group`. */
  readonly definedAt: Map<string, number>;
  readonly preview: Preview;
  /** What the cluster is about to do in answer to this run's latest writes, by path. */
  readonly reactions: Map<string, Expected>;
  /** The run's latest write to a role or binding. Other users' requests wait `until` it has taken effect. */
  readonly access: { changedBy?: Session; until: number };
  /** The kinds that have refused a strategic merge, as all custom resources do. */
  readonly mergeOnly: Set<string>;
}

interface Sessions {
  readonly sessions: Map<string, Session>;
  /** By server: it does not matter which user made a CRD or a namespace. */
  readonly servers: Map<string, Pick<Session, 'definedAt' | 'preview' | 'reactions' | 'access'>>;
}

const sessionsOfRun: RunResource<Sessions> = {
  create: () => ({ sessions: new Map(), servers: new Map() }),
  dispose({ sessions }) {
    for (const { pool, poolKey } of sessions.values()) pool.release(poolKey);
  },
};

export function openSession(settings: Settings, context: RunContext): Session {
  const pool = context.shared(connectionPool);
  const { sessions, servers } = context.shared(sessionsOfRun);
  // Requests in flight each listen for the interrupt, and Node would warn of a leak at eleven.
  setMaxListeners(0, context.signal);
  const key = keyOf(settings);
  const known = sessions.get(key);
  if (known) return known;
  context.shared(userChannel).usesCluster(settings.server, settings.context);
  const server = servers.get(settings.server) ?? {
    definedAt: new Map(),
    reactions: new Map(),
    access: { until: 0 },
    preview: { namespaces: new Set(), kinds: [], objects: new Map(), updated: new Map(), deleted: new Set() },
  };
  const direct = reconcileOf(context)?.directAccess(settings);
  const poolKey = direct ? keyOf(direct.settings) : key;
  const pooled = pool.acquire(poolKey, direct?.settings ?? settings);
  pooled.connection.beginRun(context);
  const session = {
    ...server,
    ...pooled,
    settings,
    direct,
    pool,
    poolKey,
    hasListedGroups: false,
    mergeOnly: new Set<string>(),
  };
  servers.set(settings.server, server);
  sessions.set(key, session);
  return session;
}
