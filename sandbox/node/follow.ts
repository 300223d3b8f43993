import { setTimeout as sleep } from 'node:timers/promises';
import type { Api } from '../api.ts';
import type { KubeObject } from './objects.ts';

const RETRY_DELAY_MS = 500;

export type Reconcile<T> = (object: T) => Promise<unknown>;

interface List<T> {
  readonly metadata: { readonly resourceVersion: string };
  readonly items: readonly T[];
}

async function listAndWatch<T>(api: Api, collection: string, seen: Reconcile<T>): Promise<void> {
  const list = (await api.send('GET', collection)) as List<T>;
  const query = `${collection.includes('?') ? '&' : '?'}watch=1&resourceVersion=${list.metadata.resourceVersion}`;
  const watch = await api.open('GET', collection + query);
  // Any failure ends the watch, so that the next list brings the object round again.
  const handle = (object: T): void => void seen(object).catch(() => watch.destroy());
  list.items.forEach(handle);
  let partial = '';
  for await (const chunk of watch.setEncoding('utf8')) {
    const lines = `${partial}${chunk}`.split('\n');
    partial = lines.pop() ?? '';
    for (const line of lines) {
      const event = JSON.parse(line) as { type: string; object: T };
      if (event.type === 'ADDED' || event.type === 'MODIFIED') handle(event.object);
    }
  }
}

/** Calls `reconcile` for every object of a collection, now and whenever it changes, until the signal aborts. */
export async function follow<T extends KubeObject>(
  api: Api,
  collection: string,
  signal: AbortSignal,
  reconcile: Reconcile<T>,
): Promise<void> {
  while (!signal.aborted) {
    await listAndWatch(api, collection, reconcile).catch(() => {});
    await sleep(RETRY_DELAY_MS, undefined, { ref: false });
  }
}

/** A write that may lose a race: the object is gone, newer than we saw, or already made. */
export async function attempt(api: Api, method: string, path: string, body?: unknown): Promise<void> {
  const { status } = await api.request(method, path, body);
  if (status >= 300 && status !== 404 && status !== 409) throw new Error(`${method} ${path}: ${status}`);
}
