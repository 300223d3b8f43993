/** When task after task reads one kind in one namespace, one list of it saves the later ones a round trip each. */
import { type Disturbance, READ_AHEAD } from '../../read-ahead.ts';
import type { Dict } from '../../values.ts';
import type { KubeClient } from '../client.ts';
import { dictsAt, nameOf, textAt } from '../objects.ts';
import { pathOf, type Target } from '../target.ts';

/** A list starts at this many reads with no write in between, or at the read after this many less one found nothing. */
const LIST_AT = 3;
const LIST_LIMIT = 250;
/** Counted from when the list was asked for. */
const MAX_AGE_MS = 1000;

/** The object was missing before this run's latest writes. Only a create, which fails if it is there, may rely on that. */
export const PROBABLY_MISSING = Symbol('probably missing');

export type EarlyRead = Dict | undefined | typeof PROBABLY_MISSING;

interface Listing {
  readonly askedAt: number;
  readonly stop: AbortController;
  /** Absent until it has arrived. */
  objects?: ReadonlyMap<string, Dict>;
  /** It has every object, so a name that it lacks is missing. */
  isComplete: boolean;
  /** Nothing was written since it was asked for. */
  isCurrent: boolean;
  /** The names that it no longer answers for, since a task has had them. */
  readonly taken: Set<string>;
  /** How many reads it has saved. */
  served: number;
}

/** What is known of one kind in one namespace. */
class Collection {
  readsSinceWrite = 0;
  missesInARow = 0;
  listing: Listing | undefined;
  /** A list of it failed, came too late or saved no read, so it is not listed again. */
  isUseless = false;

  get wantsList(): boolean {
    if (this.isUseless) return false;
    if (this.readsSinceWrite >= LIST_AT) return !this.listing?.isCurrent;
    return this.missesInARow >= LIST_AT - 1 && !this.listing;
  }

  endListing(): void {
    this.listing?.stop.abort();
    this.isUseless ||= this.listing?.served === 0;
    this.listing = undefined;
  }

  drop(cause: Disturbance): void {
    this.readsSinceWrite = 0;
    if (this.listing) this.listing.isCurrent = false;
    if (cause === 'write') return;
    this.missesInARow = 0;
    this.endListing();
  }
}

const bySession = new WeakMap<object, Map<string, Collection>>();

function collectionAt({ session }: KubeClient, path: string): Collection {
  const collections = bySession.get(session) ?? new Map<string, Collection>();
  const collection = collections.get(path) ?? new Collection();
  bySession.set(session, collections.set(path, collection));
  return collection;
}

/** No task waits for the list, so a slow one or a refused one costs nothing and says nothing. */
function startListing(client: KubeClient, path: string, { resource: { apiVersion, kind }, name }: Target): Listing {
  const listing: Listing = {
    askedAt: client.context.clock.now(),
    stop: new AbortController(),
    isComplete: false,
    isCurrent: true,
    taken: new Set([name]),
    served: 0,
  };
  const request = { path, query: { limit: LIST_LIMIT }, tries: 1, signal: listing.stop.signal, onWarning: () => {} };
  client.json(request).then(
    (list) => {
      // With its keys in the order that a GET gives them, since `to_json` keeps that order.
      const whole = (item: Dict): Dict => ('kind' in item ? item : { kind, apiVersion, ...item });
      listing.objects = new Map(dictsAt(list, 'items').map((item) => [nameOf(item), whole(item)]));
      listing.isComplete = !textAt(list, 'metadata', 'continue');
    },
    () => {},
  );
  return listing;
}

function answerOf(listing: Listing, name: string, mayGuess: boolean): { readonly read: EarlyRead } | undefined {
  const { objects, isComplete, isCurrent, taken } = listing;
  const isRepeated = taken.has(name);
  taken.add(name);
  if (!objects || isRepeated) return undefined;
  const object = objects.get(name);
  if (isCurrent && (object || isComplete)) return { read: object };
  return !object && isComplete && mayGuess ? { read: PROBABLY_MISSING } : undefined;
}

/** The object as it was at most a second ago. With `mayGuess`, the caller is going to create it if it is missing. */
export async function readAhead(client: KubeClient, target: Target, mayGuess: boolean): Promise<EarlyRead> {
  const { session, context } = client;
  const state = context.shared(READ_AHEAD);
  // A run has no business with Secrets that it does not name, and an operator watches what a reconcile reads.
  if (!state.isAllowed || target.resource.kind === 'Secret' || session.direct) return client.get(target);
  const path = pathOf({ resource: target.resource, namespace: target.namespace });
  const collection = collectionAt(client, path);
  state.keep(collection);
  collection.readsSinceWrite++;
  if (collection.listing && context.clock.now() - collection.listing.askedAt > MAX_AGE_MS) collection.endListing();

  const { listing } = collection;
  const answer = listing && answerOf(listing, target.name, mayGuess);
  if (answer) {
    listing.served++;
    return answer.read;
  }
  if (collection.wantsList) {
    listing?.stop.abort();
    collection.listing = startListing(client, path, target);
  }
  const object = await client.get(target);
  collection.missesInARow = object || !mayGuess ? 0 : collection.missesInARow + 1;
  return object;
}

/** Call when a task reads an object some other way, and may write it. */
export function passOver(client: KubeClient, { resource, namespace, name }: Target): void {
  bySession.get(client.session)?.get(pathOf({ resource, namespace }))?.listing?.taken.add(name);
}
