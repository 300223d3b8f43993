/** Watches the kinds that reconciles make, and tells their owners of changes. */
import type { KubeClient } from '../module_utils/k8s/client.ts';
import type { ApiResource } from '../module_utils/k8s/discovery.ts';
import { dictAt, dictsAt, namespaceOf, without } from '../module_utils/k8s/objects.ts';
import type { Dict } from '../module_utils/values.ts';
import { digestOf, Informer, type Summary } from './informer.ts';
import type { Log } from './log.ts';
import { type NamedOwner, ownersOf, typeOf } from './owners.ts';

export type Subscriber = (owner: NamedOwner) => void;

interface Dependent extends Summary {
  readonly owners: readonly NamedOwner[];
}

interface WatchedKind {
  readonly subscribers: Set<Subscriber>;
  /** By namespace; `undefined` stands for all. */
  readonly informers: Map<string | undefined, Informer<Dependent>>;
  readonly started: Promise<unknown>;
}

export interface DependentsOptions {
  readonly client: KubeClient;
  /** Empty for all. */
  readonly namespaces: readonly string[];
  /** The types of the kinds in watches.yaml. */
  readonly ownerTypes: ReadonlySet<string>;
  readonly log: Log;
  readonly signal: AbortSignal;
}

/** The namespaces that need a watch each. */
export function scopesOf(resource: ApiResource, namespaces: readonly string[]): readonly (string | undefined)[] {
  return resource.namespaced && namespaces.length > 0 ? namespaces : [undefined];
}

/** An item of a list has no `kind` or `apiVersion`, and the order of managed fields follows their times. */
function contentDigest(object: Dict): string {
  const managers = dictsAt(object, 'metadata', 'managedFields').map((entry) => JSON.stringify(without(entry, 'time')));
  const metadata = without(dictAt(object, 'metadata'), 'resourceVersion', 'managedFields');
  return digestOf([without(object, 'apiVersion', 'kind', 'metadata', 'status'), metadata, managers.sort()]);
}

export class Dependents {
  readonly #options: DependentsOptions;
  readonly #kinds = new Map<string, WatchedKind>();

  constructor(options: DependentsOptions) {
    this.#options = options;
  }

  isWatched(resource: ApiResource, subscriber: Subscriber): boolean {
    return this.#kinds.get(typeOf(resource))?.subscribers.has(subscriber) ?? false;
  }

  /** Resolves once later changes will be seen, or that has failed. `seen` are objects that a run has just read. */
  async watch(resource: ApiResource, subscriber: Subscriber, seen: readonly Dict[] = []): Promise<void> {
    const kind = this.#kinds.get(typeOf(resource)) ?? this.#start(resource);
    kind.subscribers.add(subscriber);
    for (const object of seen)
      (kind.informers.get(undefined) ?? kind.informers.get(namespaceOf(object)))?.assume(object);
    await kind.started;
  }

  #start(resource: ApiResource): WatchedKind {
    const { client, namespaces, ownerTypes, signal } = this.#options;
    const log = this.#options.log.with({ dependent: typeOf(resource) });
    const subscribers = new Set<Subscriber>();
    const informerIn = (namespace: string | undefined): Informer<Dependent> =>
      new Informer<Dependent>(
        client,
        { resource, namespace },
        {
          summarise(object) {
            const owners = ownersOf(object).filter(({ type }) => ownerTypes.has(type));
            return owners.length > 0 ? { owners, digest: contentDigest(object) } : undefined;
          },
          changed(_key, before, after) {
            const owners = before ? [...before.owners, ...(after?.owners ?? [])] : [];
            // Each once, or an owner that starts at the first call would run again for the second.
            for (const owner of new Map(owners.map((each) => [JSON.stringify(each), each])).values()) {
              for (const subscriber of subscribers) subscriber(owner);
            }
          },
          failed: (error) => log.failure('Cannot watch a dependent kind, and will keep trying', error),
        },
      );
    const informers = new Map(scopesOf(resource, namespaces).map((namespace) => [namespace, informerIn(namespace)]));
    const started = Promise.all([...informers.values()].map((informer) => informer.start(signal)));
    const kind = { subscribers, informers, started };
    this.#kinds.set(typeOf(resource), kind);
    log.write('info', 'Watching a dependent kind');
    return kind;
  }
}
