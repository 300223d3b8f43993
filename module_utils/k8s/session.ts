/** What a run keeps for each server and user that it talks to. */
import { setMaxListeners } from 'node:events';
import { compactJson } from '../json.ts';
import type { RunContext, RunResource } from '../module.ts';
import type { Dict } from '../values.ts';
import { Connection } from './connection/connection.ts';
import type { Settings } from './connection/settings.ts';
import { type ApiResource, Discovery } from './discovery.ts';
import type { Expected } from './read-after-write/reads.ts';

/** What check mode would have created by now, so that what depends on it can be previewed too. */
export interface Preview {
  readonly namespaces: Set<string>;
  readonly kinds: ApiResource[];
  /** By path. */
  readonly objects: Map<string, Dict>;
  /** The paths of real objects that would have been deleted. */
  readonly deleted: Set<string>;
}

export interface Session {
  readonly connection: Connection;
  readonly discovery: Discovery;
  readonly facts: Map<'identity', Promise<string>>;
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

interface Pool {
  readonly sessions: Map<string, Session>;
  /** By server: it does not matter which user made a CRD or a namespace. */
  readonly servers: Map<string, Pick<Session, 'definedAt' | 'preview' | 'reactions' | 'access'>>;
}

const pool: RunResource<Pool> = {
  create: () => ({ sessions: new Map(), servers: new Map() }),
  async dispose({ sessions }) {
    await Promise.all([...sessions.values()].map(({ connection }) => connection.close()));
  },
};

export function openSession(settings: Settings, context: RunContext): Session {
  const { sessions, servers } = context.shared(pool);
  // Requests in flight each listen for the interrupt, and Node would warn of a leak at eleven.
  setMaxListeners(0, context.signal);
  const key = compactJson(settings as unknown as Dict);
  const known = sessions.get(key);
  if (known) return known;
  const server = servers.get(settings.server) ?? {
    definedAt: new Map(),
    reactions: new Map(),
    access: { until: 0 },
    preview: { namespaces: new Set(), kinds: [], objects: new Map(), deleted: new Set() },
  };
  const session = {
    ...server,
    connection: new Connection(settings),
    discovery: new Discovery(),
    facts: new Map(),
    mergeOnly: new Set<string>(),
  };
  servers.set(settings.server, server);
  sessions.set(key, session);
  return session;
}
