/** One entry of watches.yaml at work: its events fill a queue, and the queue runs reconciles. */
import { randomBytes } from 'node:crypto';
import { errorMessage, RunbookError } from '../module_utils/errors.ts';
import type { KubeClient } from '../module_utils/k8s/client.ts';
import type { ApiResource, DiscoveredResource } from '../module_utils/k8s/discovery.ts';
import { dictAt, nameOf, namespaceOf, numberAt, uidOf, versionOf } from '../module_utils/k8s/objects.ts';
import type { Dict } from '../module_utils/values.ts';
import { type Dependents, type Subscriber, scopesOf } from './dependents.ts';
import { digestOf, Informer, keyOf, type Summary } from './informer.ts';
import type { Log } from './log.ts';
import type { Metrics } from './metrics.ts';
import { typeOf } from './owners.ts';
import { Ownership } from './ownership.ts';
import type { Player } from './player.ts';
import type { ApiProxy } from './proxy/proxy.ts';
import { type Outcome, Queue } from './queue.ts';
import { type Reconciler, reconcile } from './reconcile.ts';
import { type OperatorSettings, verbosityFor, watchedNamespaces, workersFor } from './settings.ts';
import { apiVersionOf, describeKind, type Watch } from './watches.ts';

/** What the controllers share. */
export interface Runtime {
  readonly settings: OperatorSettings;
  readonly client: KubeClient;
  readonly player: Player;
  readonly proxy: ApiProxy;
  readonly metrics: Metrics;
  readonly dependents: Dependents;
  readonly ownerTypes: ReadonlySet<string>;
  readonly log: Log;
}

interface Watched extends Summary {
  readonly hasGeneration: boolean;
}

/** A CRD and its RBAC are often installed together with the operator, and may come a little later. */
const START_MS = 120_000;
const START_PAUSE_MS = 500;

/** Repeating one raises its count, which would set off the next run. */
const NEVER_WATCHED = ['Event', 'Event.events.k8s.io'];

export class Controller {
  readonly #watch: Watch;
  readonly #runtime: Runtime;
  readonly #reconciler: Reconciler;
  readonly #log: Log;
  readonly #queue: Queue;
  #resource!: DiscoveredResource;
  #informers: Informer<Watched>[] = [];
  #lastFailure: unknown;

  constructor(watch: Watch, runtime: Runtime) {
    const { settings, metrics } = runtime;
    this.#watch = watch;
    this.#runtime = runtime;
    this.#log = runtime.log.with({ kind: watch.kind });
    this.#reconciler = {
      ...runtime,
      watch,
      period: watch.reconcilePeriod ?? settings.reconcilePeriod,
      verbosity: verbosityFor(watch, settings),
      ownershipFor: (object) => (settings.injectOwnerRef ? this.#ownershipFor(object) : undefined),
    };
    const workers = workersFor(watch, settings);
    this.#queue = new Queue((key) => this.#reconcile(key), workers, {
      ...metrics.observerFor(watch),
      looping: (key) =>
        this.#logFor(key).write(
          'warn',
          'Every run changes something that starts the next, so the runs are spaced out',
          {
            hint: 'Find the task that is changed each time, or put its kind in the blacklist.',
          },
        ),
    });
    metrics.addQueue(watch, this.#queue, workers);
  }

  /** Resolves once every object has been queued. It watches until the signal aborts. */
  async start(signal: AbortSignal): Promise<void> {
    const { client, settings } = this.#runtime;
    const deadline = performance.now() + START_MS;
    const pause = async (): Promise<void> => {
      if (performance.now() < deadline) return client.context.clock.sleep(START_PAUSE_MS, signal);
      throw new RunbookError(`Cannot watch ${describeKind(this.#watch)}: ${errorMessage(this.#lastFailure)}`);
    };
    let resource: DiscoveredResource | undefined;
    while (!(resource = await this.#findResource())) await pause();
    // Discovery also answers to a plural, and looks in every group for one that is left out.
    if (resource.kind !== this.#watch.kind || resource.apiVersion !== apiVersionOf(this.#watch)) {
      throw new RunbookError(`The cluster has no ${describeKind(this.#watch)}`, {
        hint: `Did you mean ${resource.kind} in ${resource.apiVersion}?`,
      });
    }
    if (this.#watch.manageStatus && !resource.subresources.includes('status')) {
      throw new RunbookError(`${describeKind(this.#watch)} has no status subresource`, {
        hint: 'Add `subresources: {status: {}}` to its CRD, or set `manageStatus: false` in watches.yaml.',
      });
    }
    this.#resource = resource;
    const namespaces = watchedNamespaces(settings.env);
    this.#informers = scopesOf(resource, namespaces).map((namespace) => this.#informerIn(namespace));
    await Promise.all(this.#informers.map((informer) => informer.start(signal)));
    while (!this.#informers.every(({ hasListed }) => hasListed)) await pause();
    this.#log.write('info', 'Watching', { namespaces, selector: this.#watch.selector || undefined });
  }

  /** Starts no more reconciles, and resolves once those that run have ended. */
  stop(): Promise<void> {
    return this.#queue.stop();
  }

  async #findResource(): Promise<DiscoveredResource | undefined> {
    try {
      return await this.#runtime.client.resolve(this.#watch.kind, apiVersionOf(this.#watch));
    } catch (error) {
      if (errorMessage(error) !== errorMessage(this.#lastFailure)) this.#watchFailed(error);
      return undefined;
    }
  }

  #watchFailed(error: unknown): void {
    this.#lastFailure = error;
    this.#log.failure('Cannot watch this kind, and will keep trying', error);
  }

  #informerIn(namespace: string | undefined): Informer<Watched> {
    const { selector, watchAnnotationsChanges } = this.#watch;
    return new Informer<Watched>(
      this.#runtime.client,
      { resource: this.#resource, namespace },
      {
        labelSelector: selector || undefined,
        metadataOnly: true,
        summarise(object) {
          const generation = numberAt(object, 'metadata', 'generation');
          const annotations = watchAnnotationsChanges && dictAt(object, 'metadata', 'annotations');
          const digest = digestOf([uidOf(object), generation || versionOf(object), annotations]);
          return { digest, hasGeneration: Boolean(generation) };
        },
        changed: (key, _before, after) => {
          if (!after) this.#queue.forget(key);
          else if (after.hasGeneration) this.#queue.add(key);
          else this.#queue.addDamped(key);
        },
        failed: (error) => this.#watchFailed(error),
      },
    );
  }

  /** An owner outside this operator's namespaces or selector is another operator's to reconcile. */
  readonly #dependentChanged: Subscriber = ({ type, namespace, name }) => {
    const key = keyOf(this.#resource.namespaced ? namespace : undefined, name);
    const isOurs = type === typeOf(this.#resource) && this.#informers.some((informer) => informer.has(key));
    if (isOurs) this.#queue.addDamped(key);
  };

  #watchesDependents(child: ApiResource): boolean {
    const { watchDependentResources, watchClusterScopedResources, blacklist } = this.#watch;
    const isBlacklisted = blacklist.some(
      (entry) => entry.kind === child.kind && apiVersionOf(entry) === child.apiVersion,
    );
    const isInScope = child.namespaced || !this.#resource.namespaced || watchClusterScopedResources;
    return watchDependentResources && isInScope && !isBlacklisted && !NEVER_WATCHED.includes(typeOf(child));
  }

  #ownershipFor(object: Dict): Ownership {
    const { client, dependents, ownerTypes } = this.#runtime;
    return new Ownership({
      client,
      ownerTypes,
      owner: { resource: this.#resource, namespace: namespaceOf(object), name: nameOf(object), uid: uidOf(object) },
      needsWatch: (child) => this.#watchesDependents(child) && !dependents.isWatched(child, this.#dependentChanged),
      watch: (child, seen) => dependents.watch(child, this.#dependentChanged, seen),
    });
  }

  #logFor(key: string): Log {
    const [namespace, name] = key.split('/');
    return this.#log.with({ namespace: namespace || undefined, name });
  }

  async #reconcile(key: string): Promise<Outcome> {
    const [namespace, name = ''] = key.split('/');
    const log = this.#logFor(key).with({ job: randomBytes(6).toString('hex') });
    try {
      return await reconcile(this.#reconciler, { resource: this.#resource, namespace, name }, log);
    } catch (error) {
      log.failure('The reconcile failed', error);
      return { failed: true };
    }
  }
}
