/**
 * Runs a task's steps with the results of a serial run, faster: steps are decided ahead of their turn, and a write
 * starts beside its neighbours' when they are of its kind and sure to succeed. All are written, then awaited together.
 */
import { isNotFound, ModuleError, RunbookError } from '../../errors.ts';
import type { ModuleContext } from '../../module.ts';
import type { KubeClient } from '../client.ts';
import { ConnectionError } from '../errors.ts';
import { refusalOf } from '../failure.ts';
import { describeTarget, type Target } from '../target.ts';
import { prolongReaction } from '../read-after-write/reads.ts';
import { type WaitOptions, type WaitOutcome, waitForAll } from '../wait/wait.ts';
import { carryOut, type WriteResult, type Setting } from './carry-out.ts';
import { Overtaken, type Decision, type Step, type Turn } from './steps.ts';

export interface ConvergeOptions {
  readonly continueOnError?: boolean | undefined;
  readonly hiddenFields?: readonly string[] | undefined;
  /** Check mode never waits. */
  readonly wait?: (WaitOptions & { timedOut(target: Target): string }) | undefined;
}

export interface Convergence {
  /** One for each step that had its turn, in order. */
  readonly outcomes: readonly WriteResult[];
  /** The first outcome whose error fails the task. */
  readonly failed: WriteResult | undefined;
}

const DECIDED_AHEAD = 16;
const WRITES_AT_ONCE = 16;
/** In a shorter task, the dry runs that allow writes to overlap would cost more than they save. */
const OVERLAP_FROM = 8;
/** Times that one step is decided again because its object came or went. */
const RETRIES = 3;

type Attempt =
  | { readonly decision: Decision; readonly error?: undefined }
  | { readonly decision?: undefined; readonly error: unknown };

function attempt(step: Step, turn: Turn): Promise<Attempt> {
  return step.decide(turn).then(
    (decision) => ({ decision }),
    (error: unknown) => ({ error }),
  );
}

class Run {
  readonly outcomes: WriteResult[] = [];
  private readonly setting: Setting;
  private readonly steps: readonly Step[];
  private readonly options: ConvergeOptions;
  private readonly early = new Map<number, Promise<Attempt>>();
  private readonly named = new Set<string>();
  private readonly writing = new Set<Promise<void>>();
  private writingKind = '';
  private decidedUpTo = 0;
  private written = false;
  private stopped = false;

  constructor(setting: Setting, steps: readonly Step[], options: ConvergeOptions) {
    this.setting = setting;
    this.steps = steps;
    this.options = options;
  }

  /** Going on past a lost server or refused credentials would only repeat the error. */
  isFatal({ error }: WriteResult): boolean {
    if (error === undefined) return false;
    const general =
      !(error instanceof RunbookError) || error instanceof ConnectionError || refusalOf(error)?.status === 401;
    return general || !this.options.continueOnError;
  }

  async writeAll(): Promise<void> {
    const { context } = this.setting;
    for (const [index, step] of this.steps.entries()) {
      const decided = await this.decisionFor(index, step);
      if (decided.decision?.write) await this.makeRoomFor(step);
      if (this.stopped) break;
      const outcome: WriteResult = { decision: {}, changed: false, warnings: [] };
      this.outcomes.push(outcome);
      const finishing = this.finish(step, decided, outcome);
      if (decided.decision?.write?.sure) {
        this.writing.add(finishing);
        void finishing.then(() => this.writing.delete(finishing));
      } else {
        await finishing;
        if (this.mayNeedEarlier(outcome)) await this.retryOnceReady(step, outcome);
      }
      if (this.stopped) break;
      if (this.steps.length > 1) context.progress({ done: index + 1, total: this.steps.length });
    }
    // Every read that was started is seen to its end, so that none outlives the task.
    await Promise.all([...this.writing, ...this.early.values()]);
  }

  async awaitAll(): Promise<void> {
    const { client, context } = this.setting;
    const { wait, continueOnError } = this.options;
    const awaited = this.outcomes.flatMap((outcome) => (outcome.pending ? [{ outcome, item: outcome.pending }] : []));
    for (const { outcome } of awaited) outcome.pending = undefined;
    const items = awaited.map(({ item }) => ({
      onReason: (why: string) => context.progress({ reason: `${describeTarget(item.target)}: ${why}` }),
      ...item,
    }));
    try {
      const results =
        wait && !this.stopped ? await waitForAll(client, items, { ...wait, outlastFailures: continueOnError }) : [];
      for (const [index, { outcome, item }] of awaited.entries()) this.record(outcome, item.target, results[index]);
    } catch (error) {
      for (const { outcome } of awaited) outcome.error = error;
    }
    const closing = awaited.map(({ outcome }) =>
      outcome.close?.(outcome.error === undefined && outcome.waited?.state !== 'abandoned'),
    );
    await Promise.all(closing.filter((each) => each !== undefined));
  }

  /** Ansible awaits each object before the next, and a manifest may count on it: for a webhook, or a CRD that a pod makes. */
  private mayNeedEarlier({ error, changed }: WriteResult): boolean {
    const lacksSomething = isNotFound(error) || (refusalOf(error)?.status ?? 0) >= 500;
    return lacksSomething && !changed && this.outcomes.some(({ pending }) => pending);
  }

  private async retryOnceReady(step: Step, outcome: WriteResult): Promise<void> {
    const othersFailed = (): boolean => this.outcomes.some((each) => each !== outcome && this.isFatal(each));
    await Promise.all(this.writing);
    if (othersFailed()) return;
    this.stopped = false;
    await this.awaitAll();
    this.stopped = othersFailed();
    if (this.stopped) return;
    outcome.error = undefined;
    await this.finish(step, await attempt(step, { early: false, overlap: false }), outcome);
  }

  private record(outcome: WriteResult, target: Target, waited: WaitOutcome | undefined): void {
    if (!waited) return;
    outcome.waited = waited;
    if (outcome.changed && waited.state === 'ready') prolongReaction(this.setting.client, target);
    if (outcome.decision.subject?.intent !== 'absent' || waited.state !== 'ready')
      outcome.object = waited.object ?? outcome.object;
    if (waited.state === 'failed')
      outcome.error = new ModuleError(`${describeTarget(target)} failed: ${waited.reason}`);
    if (waited.state === 'timeout')
      outcome.error = new ModuleError(`${this.options.wait?.timedOut(target)}: ${waited.reason}`);
  }

  private async decisionFor(index: number, step: Step): Promise<Attempt> {
    for (; this.decidedUpTo < Math.min(index + DECIDED_AHEAD, this.steps.length); this.decidedUpTo++)
      this.decideEarly(this.decidedUpTo);
    const early = await this.early.get(index);
    this.early.delete(index);
    if (early?.decision && !(early.decision.provisional && this.written)) return early;
    if (early && !this.written) return early;
    await Promise.all(this.writing);
    return this.stopped ? { decision: {} } : attempt(step, { early: false, overlap: false });
  }

  private decideEarly(index: number): void {
    const step = this.steps[index];
    if (!step) return;
    const repeated = this.named.has(step.identity);
    this.named.add(step.identity);
    const overlap = this.steps.length >= OVERLAP_FROM && this.steps[index + 1]?.kind === step.kind;
    if (!repeated) this.early.set(index, attempt(step, { early: true, overlap }));
  }

  private async makeRoomFor({ kind }: Step): Promise<void> {
    if (kind !== this.writingKind) await Promise.all(this.writing);
    while (this.writing.size >= WRITES_AT_ONCE) await Promise.race(this.writing);
    this.writingKind = kind;
    this.written = true;
  }

  /** Never rejects: an error goes into the outcome. */
  private async finish(step: Step, first: Attempt, outcome: WriteResult): Promise<void> {
    const { context } = this.setting;
    for (let decided = first, retries = 0; ; retries++) {
      try {
        context.signal.throwIfAborted();
        if (!decided.decision) throw decided.error;
        outcome.decision = decided.decision;
        return await carryOut(this.setting, outcome);
      } catch (error) {
        if (error instanceof Overtaken && retries < RETRIES) {
          decided = await attempt(step, { early: false, overlap: false });
          continue;
        }
        outcome.error =
          error instanceof Overtaken ? new ModuleError(`Failed to write object: ${error.message}`) : error;
        this.stopped ||= this.isFatal(outcome);
        return;
      }
    }
  }
}

export async function converge(
  client: KubeClient,
  context: ModuleContext,
  steps: readonly Step[],
  options: ConvergeOptions,
): Promise<Convergence> {
  const waits = options.wait !== undefined && !context.checkMode;
  const run = new Run({ client, context, waits, hiddenFields: options.hiddenFields }, steps, options);
  await run.writeAll();
  await run.awaitAll();
  const { outcomes } = run;
  if (outcomes.some(({ error }) => error !== undefined)) context.incomplete('failed');
  return { outcomes, failed: outcomes.find((outcome) => run.isFatal(outcome)) };
}
