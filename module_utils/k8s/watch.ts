/** List-then-watch that outlives expired watches, broken lines and restarts of the server. */
import { addAbortSignal } from 'node:stream';
import { parseJson } from '../json.ts';
import type { Dict } from '../values.ts';
import type { KubeClient, Selectors } from './client.ts';
import { isBrokenLine, mayPass, pauseBefore } from './connection/retry.ts';
import { ApiError, isApiError } from './errors.ts';
import { dictAt, numberAt, textAt, versionOf } from './objects.ts';
import { type Collection, pathOf } from './target.ts';

/** A `listed` event holds everything that exists, and replaces all that came before it. */
export type WatchEvent =
  | { readonly type: 'listed'; readonly items: readonly Dict[] }
  | { readonly type: 'changed' | 'deleted'; readonly object: Dict };

export interface WatchOptions extends Selectors {
  /** Ends the watch, which then throws the signal's reason. */
  readonly signal: AbortSignal;
  /** The pause between lists for a user or a kind that may list but not watch. */
  readonly pollSeconds?: number | undefined;
}

/** The server ends each watch after this long, so a line that is silent for longer is dead. */
const WATCH_SECONDS = 20;

/** The lines of one watch request, which the server soon ends. */
export async function* readWatchLines(
  client: KubeClient,
  path: string,
  since: string,
  options: WatchOptions & { readonly accept?: string | undefined },
): AsyncGenerator<string> {
  const { labelSelector, fieldSelector, signal, accept } = options;
  const watching = { watch: true, resourceVersion: since, allowWatchBookmarks: true, timeoutSeconds: WATCH_SECONDS };
  const response = await client.stream({ path, query: { labelSelector, fieldSelector, ...watching }, signal, accept });
  response.setTimeout((WATCH_SECONDS + 5) * 1000, () => response.destroy());
  let partial = '';
  for await (const chunk of addAbortSignal(signal, response.setEncoding('utf8'))) {
    const lines = `${partial}${chunk}`.split('\n');
    partial = lines.pop() ?? '';
    yield* lines.filter(Boolean);
  }
}

export async function* watch(
  client: KubeClient,
  collection: Collection,
  options: WatchOptions,
): AsyncGenerator<WatchEvent> {
  const path = pathOf({ resource: collection.resource, namespace: collection.namespace });
  const { signal, pollSeconds = 5 } = options;
  const { clock } = client.context;
  let since: string | undefined;
  let polling = false;
  for (let setbacks = 0; ; setbacks++) {
    try {
      if (since === undefined) {
        const listing = await client.list(collection, options);
        yield { type: 'listed', items: listing.items };
        since = polling ? undefined : listing.resourceVersion;
      }
      const opened = clock.now();
      for await (const line of since === undefined ? [] : readWatchLines(client, path, since, options)) {
        const event = parseJson(line);
        const [type, object] = [textAt(event, 'type'), dictAt(event, 'object')];
        if (type === 'ERROR') throw new ApiError(numberAt(object, 'code') ?? 410, object);
        since = versionOf(object);
        setbacks = 0;
        if (type !== 'BOOKMARK') yield { type: type === 'DELETED' ? 'deleted' : 'changed', object };
      }
      if (clock.now() - opened > 1000) setbacks = 0;
    } catch (error) {
      signal.throwIfAborted();
      if (since !== undefined && isApiError(error, 403, 405)) {
        polling = true;
      } else if (since === undefined && isApiError(error, 404)) {
        await client.rethrowUnlessMissing(error, collection.resource);
        yield { type: 'listed', items: [] };
      } else if (!isApiError(error, 404, 410, 500) && !mayPass(error) && !isBrokenLine(error)) {
        throw error;
      }
      since = undefined;
    }
    await clock.sleep(polling ? Math.max(pollSeconds * 1000, 200) : pauseBefore(setbacks + 1), signal);
  }
}
