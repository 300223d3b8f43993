/** What an engine keeps from run to run for each server and user: sockets, credentials, discovery and identity. */
import { compactJson } from '../json.ts';
import type { RunResource } from '../module.ts';
import type { Dict } from '../values.ts';
import { Connection } from './connection/connection.ts';
import type { Settings } from './connection/settings.ts';
import { Discovery } from './discovery.ts';

export interface Pooled {
  readonly connection: Connection;
  readonly discovery: Discovery;
  readonly facts: Map<'identity', Promise<string>>;
}

interface Slot {
  readonly pooled: Pooled;
  /** The runs that use it now. */
  runs: number;
}

/** Connections that no run uses are kept up to this number, and for this long. */
export const MOST_IDLE = 16;
const IDLE_MS = 5 * 60_000;

/** Settings hold the credentials, so changed credentials give another key. */
export function keyOf(settings: Settings): string {
  return compactJson(settings as unknown as Dict);
}

export class ConnectionPool {
  readonly #slots = new Map<string, Slot>();
  /** The timers that will close the idle ones, longest idle first. */
  readonly #idle = new Map<string, NodeJS.Timeout>();

  /** The connection stays open until `release` has been called as often as this. */
  acquire(key: string, settings: Settings): Pooled {
    const slot = this.#slots.get(key) ?? {
      pooled: { connection: new Connection(settings), discovery: new Discovery(), facts: new Map() },
      runs: 0,
    };
    this.#slots.set(key, slot);
    this.#stopTimer(key);
    slot.runs++;
    return slot.pooled;
  }

  release(key: string): void {
    const slot = this.#slots.get(key);
    if (!slot || --slot.runs > 0) return;
    this.#idle.set(key, setTimeout(() => void this.#drop(key), IDLE_MS).unref());
    const [longestIdle] = this.#idle.keys();
    if (longestIdle !== undefined && this.#idle.size > MOST_IDLE) void this.#drop(longestIdle);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#slots.keys()].map((key) => this.#drop(key)));
  }

  #stopTimer(key: string): void {
    clearTimeout(this.#idle.get(key));
    this.#idle.delete(key);
  }

  async #drop(key: string): Promise<void> {
    const slot = this.#slots.get(key);
    this.#slots.delete(key);
    this.#stopTimer(key);
    await slot?.pooled.connection.close();
  }
}

export const connectionPool: RunResource<ConnectionPool> = {
  lifetime: 'engine',
  create: () => new ConnectionPool(),
  dispose: (pool) => pool.close(),
};
