/** When task after task finds its object unchanged, one list of their kind saves the later ones a round trip each. */
import { READ_AHEAD } from '../../read-ahead.ts';
import type { Dict } from '../../values.ts';
import type { KubeClient } from '../client.ts';
import { dictsAt, nameOf } from '../objects.ts';
import { pathOf, type Target } from '../target.ts';

/** A list starts at this many reads of one kind and namespace, with nothing in between that could change it. */
const LIST_AT = 3;
const LIST_LIMIT = 250;
/** Counted from when the list was asked for. */
const MAX_AGE_MS = 1000;

interface Listing {
  readonly askedAt: number;
  readonly stop: AbortController;
  /** Absent until it has arrived. Each object is given out once. */
  objects?: Map<string, Dict>;
  /** How many reads it has saved. */
  served: number;
}

class Listings {
  readonly reads = new Map<string, number>();
  readonly listings = new Map<string, Listing>();
  /** The collections whose list failed, came too late or saved no read. They are not listed again. */
  readonly useless = new Set<string>();

  clear(): void {
    for (const path of this.listings.keys()) this.end(path);
    this.reads.clear();
  }

  end(path: string): void {
    const listing = this.listings.get(path);
    listing?.stop.abort();
    if (listing?.served === 0) this.useless.add(path);
    this.listings.delete(path);
  }
}

const bySession = new WeakMap<object, Listings>();

/** No task waits for the list, so a slow one or a refused one costs nothing and says nothing. */
function startListing(client: KubeClient, path: string, { resource: { apiVersion, kind } }: Target): Listing {
  const listing: Listing = { askedAt: client.context.clock.now(), stop: new AbortController(), served: 0 };
  const request = { path, query: { limit: LIST_LIMIT }, tries: 1, signal: listing.stop.signal, onWarning: () => {} };
  client.json(request).then(
    (list) => {
      // With its keys in the order that a GET gives them, since `to_json` keeps that order.
      const whole = (item: Dict): Dict => ('kind' in item ? item : { kind, apiVersion, ...item });
      listing.objects = new Map(dictsAt(list, 'items').map((item) => [nameOf(item), whole(item)]));
    },
    () => {},
  );
  return listing;
}

/** The object as it was at most a second ago, or `undefined` if the caller has to ask the server. */
export function takeReadAhead(client: KubeClient, target: Target): Dict | undefined {
  const { session, context } = client;
  const readAhead = context.shared(READ_AHEAD);
  // A run has no business with Secrets that it does not name, and an operator watches what a reconcile reads.
  if (!readAhead.isAllowed || target.resource.kind === 'Secret' || session.direct) return undefined;
  const store = bySession.get(session) ?? new Listings();
  bySession.set(session, store);
  readAhead.keep(store);

  const path = pathOf({ resource: target.resource, namespace: target.namespace });
  const reads = (store.reads.get(path) ?? 0) + 1;
  store.reads.set(path, reads);
  const askedAt = store.listings.get(path)?.askedAt;
  if (askedAt !== undefined && context.clock.now() - askedAt > MAX_AGE_MS) store.end(path);
  if (reads < LIST_AT || store.useless.has(path)) return undefined;

  const listing = store.listings.get(path) ?? startListing(client, path, target);
  store.listings.set(path, listing);
  const object = listing.objects?.get(target.name);
  if (object) listing.served++;
  listing.objects?.delete(target.name);
  return object;
}
