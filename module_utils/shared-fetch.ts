/** One fetch that many tasks and runs wait for. It belongs to none of them, so none can end it for the others. */
import type { RunContext } from './module.ts';

/** Shares one fetch among its callers. A failure is not kept. */
export function remember<Key, T>(cache: Map<Key, Promise<T>>, key: Key, fetch: () => Promise<T>): Promise<T> {
  const known = cache.get(key);
  if (known) return known;
  const fetching = fetch();
  cache.set(key, fetching);
  fetching.catch(() => cache.get(key) === fetching && cache.delete(key));
  return fetching;
}

/** The context of a shared fetch. Its first caller's run may be over before it is, so it reports nothing there. */
export function detachedContext({ checkMode, clock, env, cwd, shared }: RunContext, signal: AbortSignal): RunContext {
  return { checkMode, clock, env, cwd, shared, signal, warn: () => {}, secret: () => {} };
}

/** Stops waiting when the signal aborts. The fetch goes on. */
export function unlessAborted<T>(fetching: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void fetching.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
