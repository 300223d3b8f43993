import type { Clock } from '../module_utils/module.ts';
import type { Emit, EventBody, EventOf } from './types.ts';
import { stillGoing } from './phrases.ts';

/** Milliseconds between progress events for one task or operation. */
const PROGRESS_INTERVAL = 10_000;

type Start = EventOf<'task_start' | 'action_start' | 'apply_start' | 'refresh_start' | 'provision_start'>;

interface Work {
  readonly start: Start;
  readonly since: number;
  due: number;
  status?: {
    readonly reason?: string | undefined;
    readonly done?: number | undefined;
    readonly total?: number | undefined;
  };
}

/** Watches the stream for work that has started and not ended: to report on it by the clock, and to end it at an exit. */
export class InFlight {
  readonly #emit: Emit;
  readonly #clock: Clock;
  readonly #open = new Map<unknown, Work>();
  readonly #stopped = new AbortController();

  constructor(emit: Emit, clock: Clock) {
    this.#emit = emit;
    this.#clock = clock;
    void this.#tick();
  }

  observe(event: EventBody): void {
    const key = keyOf(event);
    if (key === undefined) return;
    const work = this.#open.get(key);
    if (isStart(event)) {
      const since = this.#clock.now();
      this.#open.set(key, { start: event, since, due: since + PROGRESS_INTERVAL });
    } else if (!work) {
      return;
    } else if (event.type === 'resource_waiting') {
      work.status = { reason: event.hook.reason };
    } else if (event.type === 'task_progress') {
      work.status = { reason: event.reason, done: event.done, total: event.total };
    } else if (event.type === 'task_complete' && event.item) {
      work.status = { done: event.item.index + 1, total: event.item.total };
    } else if (/_(?:complete|errored)$/.test(event.type)) {
      this.#open.delete(key);
    }
  }

  /** Stops the timer and ends whatever is still open, innermost first, so that each start has its end. */
  settle(why: string): void {
    this.#stopped.abort();
    for (const work of [...this.#open.values()].reverse()) this.#emit(this.#abandon(work, why));
  }

  async #tick(): Promise<void> {
    const { signal } = this.#stopped;
    while (!signal.aborted) {
      const now = this.#clock.now();
      // Work that starts during the sleep is due after it, so one timer serves all.
      let wake = now + PROGRESS_INTERVAL;
      for (const work of this.#open.values()) {
        if (work.due <= now) {
          work.due = now + PROGRESS_INTERVAL - ((now - work.since) % PROGRESS_INTERVAL);
          this.#report(work);
        }
        wake = Math.min(wake, work.due);
      }
      await this.#clock.sleep(wake - now, signal).catch(() => undefined);
    }
  }

  #report(work: Work): void {
    const { start, status } = work;
    const elapsed_seconds = this.#elapsed(work);
    if (start.type === 'apply_start') {
      const hook = { ...start.hook, reason: status?.reason, elapsed_seconds };
      this.#emit({ type: 'apply_progress', task: start.task, hook });
    } else if (start.type === 'action_start') {
      this.#emit({
        ...start,
        type: 'action_progress',
        hook: { ...start.hook, message: stillGoing('run', elapsed_seconds) },
      });
    } else if (start.type === 'task_start' && (status?.reason || !this.#hasSlowOperation(work))) {
      this.#emit({ type: 'task_progress', task: start.task, ...status, heartbeat: true, elapsed_seconds });
    }
  }

  /** An operation that began with its task reports for both. */
  #hasSlowOperation(task: Work): boolean {
    return [...this.#open.values()].some(
      (work) =>
        work.start.type === 'apply_start' &&
        work.start.task?.id === task.start.task?.id &&
        this.#clock.now() - work.since > PROGRESS_INTERVAL / 2,
    );
  }

  #abandon(work: Work, why: string): EventBody {
    const { start } = work;
    const elapsed_seconds = this.#elapsed(work);
    switch (start.type) {
      case 'task_start':
        return {
          ...start,
          type: 'task_complete',
          status: 'failed',
          result: { failed: true, msg: why },
          elapsed_seconds,
        };
      case 'action_start':
        return { ...start, type: 'action_errored', hook: { ...start.hook, error: why } };
      case 'apply_start':
        return {
          ...start,
          type: 'apply_errored',
          hook: { ...start.hook, written: work.status !== undefined, elapsed_seconds },
        };
      case 'refresh_start':
        return { ...start, type: 'refresh_complete' };
      case 'provision_start':
        return { ...start, type: 'provision_errored' };
    }
  }

  #elapsed(work: Work): number {
    return Math.floor((this.#clock.now() - work.since) / 1000);
  }
}

function isStart(event: EventBody): event is Start {
  return event.type.endsWith('_start');
}

function keyOf(event: EventBody): unknown {
  if (!('hook' in event)) return event.type.startsWith('task_') && 'task' in event ? event.task?.id : undefined;
  return 'resource' in event.hook ? event.hook.resource : `${event.task?.id} ${event.hook.action.addr}`;
}
