/** The metrics, under the names that dashboards and alerts for ansible-operator use. */
import { Counter, collectDefaultMetrics, exponentialBuckets, Gauge, Histogram, Registry, Summary } from 'prom-client';
import { runbookVersion } from '../events/emitter.ts';
import { errorMessage, RunbookError } from '../module_utils/errors.ts';
import type { MetricUpdate } from '../module_utils/reconcile.ts';
import type { Queue, QueueObserver } from './queue.ts';
import { describeKind, type GroupVersionKind } from './watches.ts';

const RECONCILE_BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 15, 30, 60];
const QUEUE_BUCKETS = exponentialBuckets(1e-8, 10, 12).map((bound) => Number(bound.toPrecision(1)));
const QUEUE_LABELS = ['controller', 'name'];

/** Each object of a kind could make up a name, and a metric is never removed. */
const MOST_ROLE_METRICS = 10_000;

function controllerName({ kind, version }: GroupVersionKind): string {
  return `${kind}-${version}-controller`.toLowerCase();
}

export class Metrics {
  readonly registry = new Registry();
  readonly #queues = new Map<string, { readonly queue: Queue; readonly workers: number }>();
  readonly #ofRoles = new Map<string, MetricUpdate['type']>();

  readonly #results = this.#gauge('ansible_operator_reconcile_result', 'Reconciles by their result', ['GVK', 'result']);
  readonly #plays = this.#histogram('ansible_operator_reconciles', 'Seconds that each play took', ['GVK']);
  readonly #totals = this.#counter('controller_runtime_reconcile_total', 'Reconciles', ['controller', 'result']);
  readonly #errors = this.#counter('controller_runtime_reconcile_errors_total', 'Failed reconciles', ['controller']);
  readonly #times = this.#histogram('controller_runtime_reconcile_time_seconds', 'Time of a reconcile', ['controller']);
  readonly #adds = this.#counter('workqueue_adds_total', 'Objects queued', QUEUE_LABELS);
  readonly #retries = this.#counter('workqueue_retries_total', 'Objects queued for later', QUEUE_LABELS);
  readonly #waits = this.#histogram(
    'workqueue_queue_duration_seconds',
    'Time in the queue',
    QUEUE_LABELS,
    QUEUE_BUCKETS,
  );
  readonly #works = this.#histogram('workqueue_work_duration_seconds', 'Time at work', QUEUE_LABELS, QUEUE_BUCKETS);
  readonly #leader = this.#gauge('leader_election_master_status', '1 on the leader, and 0 on a standby', ['name']);

  constructor() {
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 1000 });
    const build = this.#gauge('ansible_operator_build_info', 'The version of runbook', ['commit', 'version']);
    build.set({ commit: 'unknown', version: runbookVersion() }, 1);
    this.#ofQueues('workqueue_depth', 'Objects that wait', (queue) => queue.depth);
    this.#ofQueues('workqueue_unfinished_work_seconds', 'The age of all running reconciles together', (queue) =>
      queue.runningFor.reduce((sum, seconds) => sum + seconds, 0),
    );
    this.#ofQueues('workqueue_longest_running_processor_seconds', 'The age of the oldest running reconcile', (queue) =>
      Math.max(0, ...queue.runningFor),
    );
    this.#ofQueues('controller_runtime_active_workers', 'Running reconciles', (queue) => queue.runningFor.length);
    this.#ofQueues('controller_runtime_max_concurrent_reconciles', 'Their limit', (_queue, workers) => workers);
  }

  setLeading(lease: string, leads: boolean): void {
    this.#leader.set({ name: lease }, Number(leads));
  }

  countPlay(kind: GroupVersionKind, seconds: number): void {
    this.#plays.observe({ GVK: describeKind(kind) }, seconds);
  }

  countResult(kind: GroupVersionKind, result: 'succeeded' | 'failed'): void {
    this.#results.inc({ GVK: describeKind(kind), result });
  }

  addQueue(kind: GroupVersionKind, queue: Queue, workers: number): void {
    this.#queues.set(controllerName(kind), { queue, workers });
  }

  observerFor(kind: GroupVersionKind): Omit<QueueObserver, 'looping'> {
    const controller = controllerName(kind);
    const labels = { controller, name: controller };
    for (const result of ['error', 'requeue', 'requeue_after', 'success']) this.#totals.inc({ controller, result }, 0);
    this.#errors.inc({ controller }, 0);
    for (const counter of [this.#adds, this.#retries]) counter.inc(labels, 0);
    return {
      added: () => this.#adds.inc(labels),
      started: (waited) => this.#waits.observe(labels, waited),
      finished: ({ failed, requeueAfter }, took) => {
        const result = failed ? 'error' : requeueAfter === undefined ? 'success' : 'requeue_after';
        this.#totals.inc({ controller, result });
        if (failed) this.#errors.inc({ controller });
        if (result !== 'success') this.#retries.inc(labels);
        this.#times.observe({ controller }, took);
        this.#works.observe(labels, took);
      },
    };
  }

  /** For `osdk_metric`. */
  update(update: MetricUpdate): void {
    if (!this.#ofRoles.has(update.name)) this.#define(update);
    const type = this.#ofRoles.get(update.name);
    if (type !== update.type) throw new RunbookError(`The metric ${update.name} is a ${type}, not a ${update.type}`);
    const metric = this.registry.getSingleMetric(update.name);
    if (update.type === 'gauge' && update.set !== undefined) (metric as Gauge).set(update.set);
    if ('add' in update) (metric as Gauge | Counter).inc(update.add);
    else if (update.observe !== undefined) (metric as Histogram | Summary).observe(update.observe);
  }

  #define({ type, name, description }: MetricUpdate): void {
    if (this.#ofRoles.size >= MOST_ROLE_METRICS) {
      throw new RunbookError(`Roles have defined the limit of ${MOST_ROLE_METRICS} metrics`);
    }
    const config = { name, help: description || name, registers: [this.registry] };
    const create = {
      counter: () => new Counter(config),
      gauge: () => new Gauge(config),
      histogram: () => new Histogram(config),
      summary: () => new Summary(config),
    };
    try {
      create[type]();
    } catch (cause) {
      throw new RunbookError(`Cannot define the metric '${name}': ${errorMessage(cause)}`, { cause });
    }
    this.#ofRoles.set(name, type);
  }

  #gauge(name: string, help: string, labelNames: string[]): Gauge {
    return new Gauge({ name, help, labelNames, registers: [this.registry] });
  }

  #counter(name: string, help: string, labelNames: string[]): Counter {
    return new Counter({ name, help, labelNames, registers: [this.registry] });
  }

  #histogram(name: string, help: string, labelNames: string[], buckets = RECONCILE_BUCKETS): Histogram {
    return new Histogram({ name, help, labelNames, buckets, registers: [this.registry] });
  }

  /** A gauge that is read from each queue at every scrape. */
  #ofQueues(name: string, help: string, read: (queue: Queue, workers: number) => number): void {
    const labelNames = name.startsWith('workqueue_') ? QUEUE_LABELS : ['controller'];
    const collect = (): void => {
      for (const [controller, { queue, workers }] of this.#queues) {
        gauge.set(Object.fromEntries(labelNames.map((label) => [label, controller])), read(queue, workers));
      }
    };
    const gauge: Gauge = new Gauge({ name, help, labelNames, collect, registers: [this.registry] });
  }
}
