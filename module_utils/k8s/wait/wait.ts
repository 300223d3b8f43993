/** Waits for any number of objects, with one list and one watch for each kind and namespace. */
import { setMaxListeners } from 'node:events';
import { READ_AHEAD } from '../../read-ahead.ts';
import type { Dict } from '../../values.ts';
import type { KubeClient } from '../client.ts';
import { mayPass } from '../connection/retry.ts';
import { isApiError } from '../errors.ts';
import { nameOf } from '../objects.ts';
import { nameSelector } from '../selectors.ts';
import { pathOf, type Target } from '../target.ts';
import { watch } from '../watch.ts';
import type { Goal } from './goals.ts';
import { explainPods } from './pods.ts';
import { type Readiness, waiting } from './readiness.ts';

export interface WaitItem {
  readonly target: Target;
  readonly goal: Goal;
  /** The object as just written or read. If it already meets the goal, no request is made. */
  readonly current?: Dict | undefined;
  /** Hears why the wait goes on, down to the pod. */
  readonly onReason?: ((reason: string) => void) | undefined;
  /** Hears that this object is ready, while others may not be. */
  readonly onReady?: (() => void) | undefined;
}

export interface WaitOptions {
  readonly timeoutSeconds: number;
  /** Used only where watching is not allowed. */
  readonly pollSeconds?: number | undefined;
  /** Goes on waiting for the others when one has failed for good. */
  readonly outlastFailures?: boolean | undefined;
}

export interface WaitOutcome {
  /** `abandoned`: another object of the same wait failed for good. */
  readonly state: 'ready' | 'failed' | 'timeout' | 'abandoned';
  /** Why it is not ready; empty when it is. */
  readonly reason: string;
  /** As last seen. One that was meant to exist and does not is `undefined`. */
  readonly object: Dict | undefined;
  readonly seconds: number;
}

interface Tracked extends WaitItem {
  object: Dict | undefined;
  readiness: Readiness;
  podReason?: string | undefined;
  seconds: number;
}

/** Pods are asked for their reasons this often, for this many of the slow objects at a time. */
const EXPLAIN_EVERY_MS = 2_000;
const EXPLAINED_AT_ONCE = 5;
/** Bounds the last look at the pods, and the first look at the objects when the timeout is shorter. */
const LOOK_MS = 3_000;

function reasonOf({ readiness, podReason }: Tracked): string {
  return readiness.state === 'ready' ? '' : [readiness.reason, podReason].filter(Boolean).join('; ');
}

class Wait {
  private readonly client: KubeClient;
  private readonly options: WaitOptions;
  private readonly tracked: readonly Tracked[];
  private readonly began: number;
  private readonly stop = new AbortController();
  private readonly unseen = new Set<Tracked>();
  private anyFailed = false;

  constructor(client: KubeClient, awaited: readonly WaitItem[], options: WaitOptions) {
    this.client = client;
    this.options = options;
    this.began = client.context.clock.now();
    this.tracked = awaited.map((each) => ({
      ...each,
      object: each.current,
      readiness: each.current ? each.goal(each.current) : waiting('the API server has not answered'),
      seconds: 0,
    }));
    setMaxListeners(0, this.stop.signal);
  }

  async run(): Promise<WaitOutcome[]> {
    if (!this.isLost() && this.inState('waiting').length > 0) await this.follow();
    const troubled = [...this.inState('failed'), ...(this.isLost() ? [] : this.inState('waiting'))];
    if (troubled.length > 0) await this.explain(troubled, AbortSignal.timeout(LOOK_MS));
    const cutShort = this.isLost() ? 'abandoned' : 'timeout';
    return this.tracked.map((each) => ({
      state: each.readiness.state === 'waiting' ? cutShort : each.readiness.state,
      reason: reasonOf(each),
      object: each.object,
      seconds: each.readiness.state === 'waiting' ? this.elapsed() : each.seconds,
    }));
  }

  private async follow(): Promise<void> {
    const { signal } = this.client.context;
    const collections = new Map<string, Tracked[]>();
    for (const each of this.inState('waiting')) {
      const path = pathOf({ resource: each.target.resource, namespace: each.target.namespace });
      if (!collections.get(path)?.push(each)) collections.set(path, [each]);
      if (!each.current) this.unseen.add(each);
      each.onReason?.(reasonOf(each));
    }
    const interrupt = (): void => this.stop.abort();
    signal.addEventListener('abort', interrupt);
    try {
      const watches = Promise.all([...collections.values()].map((members) => this.watchCollection(members)));
      await Promise.race([watches, this.runOutTime(), this.keepExplaining()]);
    } catch (error) {
      if (!this.stop.signal.aborted) throw error;
    } finally {
      this.stop.abort();
      signal.removeEventListener('abort', interrupt);
    }
    signal.throwIfAborted();
  }

  private async runOutTime(): Promise<void> {
    const { clock } = this.client.context;
    // Timers overflow at 24 days.
    await clock.sleep(Math.min(this.options.timeoutSeconds * 1000, 2 ** 31 - 1), this.stop.signal);
    while (this.unseen.size > 0 && this.elapsed() * 1000 < LOOK_MS) await clock.sleep(20, this.stop.signal);
  }

  private async keepExplaining(): Promise<void> {
    for (let turn = 0; ; turn += EXPLAINED_AT_ONCE) {
      await this.client.context.clock.sleep(turn === 0 ? EXPLAIN_EVERY_MS / 2 : EXPLAIN_EVERY_MS, this.stop.signal);
      const slow = this.inState('waiting');
      const first = turn % Math.max(slow.length, 1);
      await this.explain([...slow.slice(first), ...slow.slice(0, first)], this.stop.signal);
    }
  }

  private async explain(slow: readonly Tracked[], signal: AbortSignal): Promise<void> {
    const looks = slow.slice(0, EXPLAINED_AT_ONCE).map(async (each) => {
      const { object } = each;
      const trouble = object && (await explainPods(this.client, object, signal));
      if (signal.aborted || each.readiness.state === 'ready') return;
      each.podReason = trouble?.reason;
      each.onReason?.(reasonOf(each));
      if (trouble?.lasting && each.readiness.needsPod && each.object === object)
        this.giveUp(each, each.readiness.reason);
    });
    await Promise.all(looks);
  }

  private giveUp(each: Tracked, reason: string): void {
    each.readiness = { state: 'failed', reason };
    this.anyFailed = true;
    each.seconds = this.elapsed();
    if (this.isOver()) this.stop.abort();
  }

  private async watchCollection(members: readonly Tracked[]): Promise<void> {
    const [first] = members;
    if (!first) return;
    const pending = new Map<string, Tracked[]>();
    for (const each of members) pending.set(each.target.name, [...(pending.get(each.target.name) ?? []), each]);
    const see = (name: string, object: Dict | undefined): void => {
      const unmet = pending.get(name)?.filter((each) => this.judge(each, object) === 'waiting');
      if (unmet?.length) pending.set(name, unmet);
      else pending.delete(name);
    };
    const { pollSeconds = 5 } = this.options;
    const { signal } = this.stop;
    const fieldSelector = pending.size === 1 ? nameSelector(first.target.name) : undefined;
    try {
      for await (const event of watch(this.client, first.target, { fieldSelector, signal, pollSeconds })) {
        if (event.type === 'listed') {
          const listed = new Map(event.items.map((item) => [nameOf(item), item]));
          for (const name of pending.keys()) see(name, listed.get(name));
        } else {
          see(nameOf(event.object), event.type === 'changed' ? event.object : undefined);
        }
        if (pending.size === 0) return;
      }
    } catch (error) {
      if (!isApiError(error, 403, 405)) throw error;
    }
    // This user may read the objects but not list them.
    for (;;) {
      try {
        for (const name of pending.keys()) see(name, await this.client.get({ ...first.target, name }));
      } catch (error) {
        if (!mayPass(error)) throw error;
      }
      if (pending.size === 0) return;
      await this.client.context.clock.sleep(Math.max(pollSeconds * 1000, 200), signal);
    }
  }

  private judge(each: Tracked, object: Dict | undefined): Readiness['state'] {
    this.unseen.delete(each);
    each.readiness = each.readiness.state === 'failed' ? each.readiness : each.goal(object, each.object);
    each.seconds = this.elapsed();
    if (object || each.readiness.state !== 'ready') each.object = object;
    if (each.readiness.state === 'waiting') each.onReason?.(reasonOf(each));
    if (each.readiness.state === 'ready') each.onReady?.();
    this.anyFailed ||= each.readiness.state === 'failed';
    if (this.anyFailed && this.isOver()) this.stop.abort();
    return each.readiness.state;
  }

  private isOver(): boolean {
    return this.isLost() || this.inState('waiting').length === 0;
  }

  private isLost(): boolean {
    return !this.options.outlastFailures && this.inState('failed').length > 0;
  }

  private inState(state: Readiness['state']): Tracked[] {
    return this.tracked.filter((each) => each.readiness.state === state);
  }

  private elapsed(): number {
    return (this.client.context.clock.now() - this.began) / 1000;
  }
}

/** Gives one outcome for each, in order. It ends when all are ready, one has failed for good, or time is up. */
export function waitForAll(
  client: KubeClient,
  awaited: readonly WaitItem[],
  options: WaitOptions,
): Promise<WaitOutcome[]> {
  const run = (): Promise<WaitOutcome[]> => new Wait(client, awaited, options).run();
  return awaited.length === 0 ? run() : client.context.shared(READ_AHEAD).without(run);
}

export async function waitFor(client: KubeClient, awaited: WaitItem, options: WaitOptions): Promise<WaitOutcome> {
  const [outcome] = await waitForAll(client, [awaited], options);
  return outcome as WaitOutcome;
}
