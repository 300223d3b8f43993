/** Decides when each object of one kind is reconciled. Events coalesce, and no object runs twice at once. */

export interface Outcome {
  readonly failed: boolean;
  /** Milliseconds until the next run after a success. Without it, only an event brings one. */
  readonly requeueAfter?: number | undefined;
}

/** What the metrics and the log are told. Times are in seconds. */
export interface QueueObserver {
  added(): void;
  started(waited: number): void;
  finished(outcome: Outcome, took: number): void;
  looping(key: string): void;
}

const FIRST_RETRY_MS = 5;
const LONGEST_RETRY_MS = 1_000_000;
const RETRIES_A_SECOND = 10;
const RETRY_BURST = 100;

/** An event this soon after a run is taken to come from the run's own writes. */
const ECHO_MS = 100;
const FREE_ECHOES = 5;
const LONGEST_ECHO_PAUSE_MS = 15_000;

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface History {
  failures: number;
  /** How many runs in a row have set off the next one. */
  echoes: number;
  hasEchoed: boolean;
  endedAt: number;
  due?: { readonly at: number; readonly timer: NodeJS.Timeout } | undefined;
}

export class Queue {
  readonly #work: (key: string) => Promise<Outcome>;
  readonly #workers: number;
  readonly #observer: QueueObserver;
  /** Since when each has waited, in that order. One that is running waits for its own end. */
  readonly #waiting = new Map<string, number>();
  readonly #running = new Map<string, { readonly since: number; readonly done: Promise<void> }>();
  readonly #histories = new Map<string, History>();
  /** When the retries so far will have been paid for, at the rate that they share. */
  #retriesPaidAt = Number.NEGATIVE_INFINITY;
  #stopped = false;

  /** `work` must not reject. */
  constructor(work: (key: string) => Promise<Outcome>, workers: number, observer: QueueObserver) {
    this.#work = work;
    this.#workers = workers;
    this.#observer = observer;
  }

  get depth(): number {
    return this.#waiting.size;
  }

  /** For how many seconds each running reconcile has run. */
  get runningFor(): number[] {
    return [...this.#running.values()].map(({ since }) => (performance.now() - since) / 1000);
  }

  add(key: string): void {
    if (this.#stopped || this.#waiting.has(key)) return;
    this.#waiting.set(key, performance.now());
    this.#observer.added();
    this.#dispatch();
  }

  /**
   * For an event that a run may have caused. A role that changes something every time loops for ever, and at this
   * speed it would flood the API server, so its runs are spaced out.
   */
  addDamped(key: string): void {
    const history = this.#histories.get(key);
    const isEcho = history && (this.#running.has(key) || performance.now() - history.endedAt < ECHO_MS);
    if (!isEcho) return this.add(key);
    if (!history.hasEchoed && ++history.echoes === 2 * FREE_ECHOES) this.#observer.looping(key);
    history.hasEchoed = true;
    if (history.echoes <= FREE_ECHOES) return this.add(key);
    this.#addAfter(key, history, Math.min(ECHO_MS * 2 ** (history.echoes - FREE_ECHOES), LONGEST_ECHO_PAUSE_MS));
  }

  /** Drops all that is kept about an object that has gone. */
  forget(key: string): void {
    clearTimeout(this.#histories.get(key)?.due?.timer);
    this.#histories.delete(key);
    this.#waiting.delete(key);
  }

  /** Starts nothing more, and resolves once the running reconciles have ended. */
  async stop(): Promise<void> {
    this.#stopped = true;
    this.#waiting.clear();
    for (const key of this.#histories.keys()) this.forget(key);
    await Promise.all([...this.#running.values()].map(({ done }) => done));
  }

  #addAfter(key: string, history: History, delay: number): void {
    const at = performance.now() + delay;
    if (history.due && history.due.at <= at) return;
    clearTimeout(history.due?.timer);
    history.due = { at, timer: setTimeout(() => this.add(key), Math.min(delay, LONGEST_TIMER_MS)) };
  }

  #dispatch(): void {
    for (const [key, added] of this.#waiting) {
      if (this.#running.size >= this.#workers) return;
      if (this.#running.has(key)) continue;
      this.#waiting.delete(key);
      const since = performance.now();
      this.#observer.started((since - added) / 1000);
      const history = this.#begin(key);
      const done = Promise.resolve(key)
        .then(this.#work)
        .then((outcome) => this.#end(key, history, outcome, since));
      this.#running.set(key, { since, done });
    }
  }

  #begin(key: string): History {
    const earlier = this.#histories.get(key);
    clearTimeout(earlier?.due?.timer);
    const echoes = earlier?.hasEchoed ? earlier.echoes : 0;
    const history = { failures: earlier?.failures ?? 0, echoes, hasEchoed: false, endedAt: 0 };
    this.#histories.set(key, history);
    return history;
  }

  #end(key: string, history: History, outcome: Outcome, since: number): void {
    this.#running.delete(key);
    history.endedAt = performance.now();
    history.failures = outcome.failed ? history.failures + 1 : 0;
    this.#observer.finished(outcome, (history.endedAt - since) / 1000);
    const delay = outcome.failed ? this.#retryDelay(history.failures) : outcome.requeueAfter;
    if (delay !== undefined && this.#histories.get(key) === history) this.#addAfter(key, history, delay);
    this.#dispatch();
  }

  #retryDelay(failures: number): number {
    const [now, cost] = [performance.now(), 1000 / RETRIES_A_SECOND];
    this.#retriesPaidAt = Math.max(this.#retriesPaidAt, now) + cost;
    const shared = this.#retriesPaidAt - now - RETRY_BURST * cost;
    return Math.max(Math.min(FIRST_RETRY_MS * 2 ** (failures - 1), LONGEST_RETRY_MS), shared);
  }
}
