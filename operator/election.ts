/** Leader election on a Lease, by the rules of client-go, so that it also works beside an old operator's pod. */
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { errorMessage, RunbookError } from '../module_utils/errors.ts';
import { compactJson } from '../module_utils/json.ts';
import type { KubeClient } from '../module_utils/k8s/client.ts';
import { isApiError, isNotFoundStatus } from '../module_utils/k8s/errors.ts';
import { dictAt, numberAt, textAt } from '../module_utils/k8s/objects.ts';
import { pathOf, type Target } from '../module_utils/k8s/target.ts';
import type { Dict } from '../module_utils/values.ts';
import type { Log } from './log.ts';

/** Times are in milliseconds. */
export interface ElectionSettings {
  readonly id: string;
  readonly namespace: string | undefined;
  readonly leaseDuration: number;
  readonly renewDeadline: number;
}

const LEASES = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', plural: 'leases', namespaced: true };
const RETRY_MS = 2000;

function microTime(): string {
  return new Date().toISOString().replace('Z', '000Z');
}

export class Election {
  readonly #identity = `${hostname()}_${randomUUID()}`;
  readonly #client: KubeClient;
  readonly #settings: ElectionSettings;
  readonly #target: Target;
  readonly #log: Log;
  readonly #resigned = new AbortController();
  /** Another's lease runs out by our own clock, counted from when we last saw it change. Clocks need not agree. */
  #observed = { spec: '', until: 0 };
  #reported: string | undefined;
  #deadline: NodeJS.Timeout | undefined;
  #renewing: Promise<void> | undefined;

  constructor(client: KubeClient, settings: ElectionSettings, log: Log) {
    const namespace = settings.namespace ?? client.settings.namespace;
    if (!namespace) {
      throw new RunbookError('Outside a pod, --leader-elect needs --leader-election-namespace');
    }
    this.#client = client;
    this.#settings = settings;
    this.#target = { resource: LEASES, namespace, name: settings.id };
    this.#log = log.with({ lease: `${namespace}/${settings.id}` });
  }

  /** Resolves once this process leads. From then on it renews, and calls `lost` as soon as another might lead. */
  async acquire(signal: AbortSignal, lost: (error: RunbookError) => void): Promise<void> {
    this.#log.write('info', 'Waiting for the lease');
    for (;;) {
      const asked = performance.now();
      if ((await this.#tryToHold(signal)) === 'held') {
        this.#log.write('info', 'Became the leader', { identity: this.#identity });
        this.#renewing = this.#renew(asked, lost);
        return;
      }
      await this.#client.context.clock.sleep(this.#pause, signal);
    }
  }

  /** Lets a standby take over at once. Call it only when no reconcile runs. */
  async release(): Promise<void> {
    if (!this.#renewing || this.#resigned.signal.aborted) return;
    this.#resigned.abort();
    await this.#renewing;
    try {
      const lease = await this.#read(AbortSignal.timeout(RETRY_MS));
      if (!lease || textAt(lease, 'spec', 'holderIdentity') !== this.#identity) return;
      await this.#write(lease, { ...dictAt(lease, 'spec'), holderIdentity: '', leaseDurationSeconds: 1 });
    } catch (error) {
      this.#log.write('warn', 'Could not release the lease, so it will run out', { error: errorMessage(error) });
    }
  }

  get #pause(): number {
    return Math.min(RETRY_MS, this.#settings.renewDeadline / 4);
  }

  async #renew(heldSince: number, lost: (error: RunbookError) => void): Promise<void> {
    const { signal } = this.#resigned;
    const giveUp = (why: string): void => {
      if (signal.aborted) return;
      this.#resigned.abort();
      lost(new RunbookError(`Leader election lost: ${why}`));
    };
    const { renewDeadline } = this.#settings;
    const extend = (from: number): void => {
      clearTimeout(this.#deadline);
      const why = `the lease could not be renewed for ${renewDeadline / 1000} s`;
      this.#deadline = setTimeout(giveUp, from + renewDeadline - performance.now(), why);
    };
    extend(heldSince);
    while (
      await this.#client.context.clock.sleep(this.#pause, signal).then(
        () => true,
        () => false,
      )
    ) {
      const asked = performance.now();
      const answer = await this.#tryToHold(signal);
      if (answer === 'held') extend(asked);
      if (answer === 'taken') giveUp('another process holds the lease');
    }
    clearTimeout(this.#deadline);
  }

  async #tryToHold(signal: AbortSignal): Promise<'held' | 'taken' | 'unknown'> {
    try {
      const lease = await this.#read(signal);
      const spec = dictAt(lease, 'spec');
      const holder = textAt(spec, 'holderIdentity');
      const isOurs = holder === this.#identity;
      if (lease && compactJson(spec) !== this.#observed.spec) {
        const lasts = holder && !isOurs ? (numberAt(spec, 'leaseDurationSeconds') ?? 0) * 1000 : 0;
        this.#observed = { spec: compactJson(spec), until: performance.now() + lasts };
      }
      // This holds for a lease that was deleted too, since its holder is still at work.
      if (performance.now() < this.#observed.until) return 'taken';
      const transitions = (numberAt(spec, 'leaseTransitions') ?? 0) + (lease && !isOurs ? 1 : 0);
      await this.#write(lease, {
        holderIdentity: this.#identity,
        leaseDurationSeconds: Math.ceil(this.#settings.leaseDuration / 1000),
        acquireTime: (isOurs && spec.acquireTime) || microTime(),
        renewTime: microTime(),
        leaseTransitions: transitions,
      });
      this.#reported = undefined;
      return 'held';
    } catch (error) {
      const isNews = !signal.aborted && !isApiError(error, 409) && errorMessage(error) !== this.#reported;
      if (isNews) this.#log.failure('Cannot read or write the lease, and will keep trying', error);
      this.#reported = errorMessage(error);
      return 'unknown';
    }
  }

  #read(signal: AbortSignal): Promise<Dict | undefined> {
    return this.#client.json({ path: pathOf(this.#target), tries: 1, signal }).catch((error: unknown) => {
      if (isNotFoundStatus(error)) return undefined;
      throw error;
    });
  }

  /** The resourceVersion that was read makes sure that only one of two writers succeeds. */
  async #write(lease: Dict | undefined, spec: Dict): Promise<void> {
    const { resource, namespace, name } = this.#target;
    const body = { ...(lease ?? { apiVersion: resource.apiVersion, kind: resource.kind, metadata: { name } }), spec };
    const path = pathOf(lease ? this.#target : { resource, namespace });
    await this.#client.json({ method: lease ? 'PUT' : 'POST', path, body, tries: 1 });
  }
}
