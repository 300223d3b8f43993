/** Runs one task on a set of hosts, and keeps the books: events, counts, variables, handlers and the ledger. */
import { Refusal } from '../../executors/executor.ts';
import { asWritten } from '../../loader/data.ts';
import { type Task, traitsOf } from '../../loader/playbook.ts';
import { Slots } from '../../module_utils/slots.ts';
import type { Dict } from '../../module_utils/values.ts';
import { uncertaintyOf } from '../plan/unknown.ts';
import { type Frame, withKeywords } from '../play/frame.ts';
import { notifyHandlers } from '../play/handlers.ts';
import { runItems } from './items.ts';
import { keywordValue } from './keyword-values.ts';
import type { Coverage } from '../tracking/ledger.ts';
import { TaskTracker } from '../tracking/task-tracker.ts';
import { type Batch, type Host, isActive, statsOf, type TaskRun } from '../model.ts';
import { moduleName, renderName, withRolePrefix, writtenName } from './names.ts';
import { diagnose, failure, hasFailed, type Outcome, reportEnd, statusOf } from './outcome.ts';
import { Scope } from '../vars/scope.ts';
import { allSettled, letEventsIn } from '../slots.ts';
import { refreshVarsFiles } from '../vars/vars-files.ts';

/** For a handler: by host, the tasks that notified it. */
type Triggers = ReadonlyMap<Host, ReadonlySet<string>>;

export async function startTask(batch: Batch, host: Host, task: Task, frame: Frame, step: number): Promise<TaskRun> {
  const { run } = batch;
  await refreshVarsFiles(batch, host);
  const name = writtenName(task);
  const rendered = name.includes('{') ? await renderName(name, new Scope(batch, { host, frame, task }), task) : name;
  const ref = {
    id: ++run.lastId,
    step,
    name: withRolePrefix(rendered, frame),
    module: moduleName(task),
    prints: traitsOf(task).prints,
    host: host.name,
    role: frame.roles[0]?.role.name,
    handler: frame.inHandler || undefined,
    position: task.position,
  };
  const scope = new Scope(batch, { host, frame, task });
  const taskRun: TaskRun = { batch, host, task, frame, ref, scope, includes: [], noLog: false };
  const key = frame.keys.get(task);
  if (run.tracker && key !== undefined)
    scope.reads.tracker = taskRun.tracker = new TaskTracker(run.tracker, taskRun, key);
  return taskRun;
}

function coverageOf(outcome: Outcome): Coverage {
  const { results } = outcome.result;
  if (outcome.unknown || outcome.result.failed) return 'partly';
  if (!Array.isArray(results)) return outcome.result.skipped ? 'skipped' : 'fully';
  if (results.length > 0 && outcome.result.skipped) return 'skipped';
  return outcome.cutShort || results.some((item) => (item as Dict | null)?.skipped) ? 'partly' : 'fully';
}

function keepVariables(taskRun: TaskRun, outcome: Outcome, hosts: readonly Host[]): void {
  const { task, scope } = taskRun;
  const uncertainty = uncertaintyOf(taskRun, outcome);
  const mark = (host: Host, name: string): unknown =>
    uncertainty ? host.uncertain.set(name, uncertainty) : host.uncertain.delete(name);
  if (outcome.unknown && traitsOf(task).sets === 'options' && 'args' in task.action) {
    for (const name of Object.keys(task.action.args.values)) scope.staged.set.set(name, null);
  }
  for (const [delegate, staged] of hasFailed(outcome) ? [] : scope.stagedByHost) {
    for (const host of delegate ? [delegate] : hosts) {
      for (const kind of ['facts', 'included', 'set'] as const) {
        for (const [name, value] of staged[kind]) host[kind].set(name, value);
      }
      for (const name of staged.set.keys()) mark(host, name);
    }
  }
  if (task.register === undefined) return;
  for (const host of hosts) {
    host.set.set(task.register, outcome.result);
    mark(host, task.register);
  }
}

function failHost(frame: Frame, host: Host): void {
  host.failed = true;
  host.lost ||= !frame.rescuable;
}

function failedTaskInfo({ task, frame, ref }: TaskRun): Dict {
  const args = 'args' in task.action ? asWritten(task.action.args.values) : {};
  const name = task.name === undefined ? '' : ref.name.slice(withRolePrefix('', frame).length);
  const when = frame.when.map(({ value }) => asWritten(value));
  return { name, action: task.actionName, args, register: task.register ?? null, tags: [...frame.tags], when };
}

/** `hosts` are those that share the outcome: more than the task's own under `run_once`. */
export function count(taskRun: TaskRun, outcome: Outcome, ignored: boolean, hosts: readonly Host[]): void {
  const { batch, host, frame, ref, includes } = taskRun;
  const stats = statsOf(batch.run, host);
  const status = statusOf(outcome);
  if (status === 'failed') batch.run.options.ledger?.blockPrune(`task '${ref.name}' failed`);
  if (status === 'skipped') {
    stats.skipped++;
  } else if (status !== 'failed' || ignored) {
    stats.ok += Math.max(1, includes.length);
    if (ignored) stats.ignored++;
    if (outcome.result.changed) stats.changed++;
  } else if (outcome.error instanceof Refusal) {
    stats.unreachable++;
    for (const each of hosts) each.unreachable = true;
  } else {
    stats[frame.rescuable ? 'rescued' : 'failed']++;
    for (const each of hosts) {
      failHost(frame, each);
      if (!frame.rescuable) continue;
      each.set.set('ansible_failed_task', failedTaskInfo(taskRun));
      each.set.set('ansible_failed_result', outcome.result);
    }
  }
}

async function isIgnored({ frame, scope, batch }: TaskRun, outcome: Outcome): Promise<boolean> {
  if (!hasFailed(outcome) || batch.context.signal.aborted) return false;
  const keyword = outcome.error instanceof Refusal ? 'ignore_unreachable' : 'ignore_errors';
  return (await keywordValue('bool', frame.keywords[keyword], scope)) ?? false;
}

/** Who gets a task's outcome, besides its own host. */
interface Sharers {
  readonly ofFailure: readonly Host[];
  /** Under `run_once`, all the hosts of the batch, even those that did not come to the task. */
  readonly ofVariables: readonly Host[];
}

async function runOnHost(taskRun: TaskRun, sharers: Sharers, triggers: Triggers | undefined): Promise<boolean> {
  const { batch, host, frame, ref, tracker } = taskRun;
  const { emit, ledger } = batch.run.options;
  const started = batch.context.clock.now();
  const hook = triggers && { action: { addr: `handler/${ref.name}` }, triggered_by: [...(triggers.get(host) ?? [])] };
  emit({ type: 'task_start', task: ref });
  if (hook) emit({ type: 'action_start', task: ref, hook });
  let outcome = await runItems(taskRun);
  let ignored = false;
  try {
    ignored = await isIgnored(taskRun, outcome);
    if (frame.keywords.notify && statusOf(outcome) === 'changed' && !outcome.unknown) await notifyHandlers(taskRun);
  } catch (error) {
    outcome = { result: { ...outcome.result, failed: true, msg: failure(error).result.msg ?? null }, error };
  }
  if (hasFailed(outcome) && !ignored) taskRun.includes.length = 0;
  if (tracker) await tracker.finish(outcome, sharers.ofVariables);
  keepVariables(taskRun, outcome, sharers.ofVariables);
  count(taskRun, outcome, ignored, sharers.ofFailure);
  // A handler runs only for the hosts, and often only for the items, that changed.
  if (tracker) ledger?.ran(tracker.pass.task, frame.inHandler ? 'partly' : coverageOf(outcome));
  if (!outcome.result.skipped) frame.roles[0]?.ran.add(host);
  if (hook && hasFailed(outcome)) {
    emit({ type: 'action_errored', task: ref, hook: { ...hook, error: diagnose(taskRun, outcome).summary } });
  } else if (hook) emit({ type: 'action_complete', task: ref, hook });
  reportEnd(taskRun, outcome, started, { ignored });
  return hasFailed(outcome) && !ignored;
}

/** After a failure: `any_errors_fatal` and `max_fail_percentage` fail the other hosts too. */
async function spreadFailure(batch: Batch, frame: Frame, hosts: readonly Host[], scope: Scope): Promise<void> {
  const lost = batch.hosts.filter((host) => host.lost || host.unreachable).length;
  const tooMany = (100 * lost) / batch.hosts.length > (batch.maxFailPercentage ?? 100);
  if (!tooMany && !(await keywordValue('bool', frame.keywords.any_errors_fatal, scope))) return;
  for (const host of frame.rescuable ? hosts : batch.hosts) failHost(frame, host);
  if (!frame.rescuable) batch.stop = 'run';
}

/** Gives the runs that started. `outer` is the frame around the task. */
export async function runTask(
  batch: Batch,
  task: Task,
  outer: Frame,
  hosts: readonly Host[],
  triggers?: Triggers,
): Promise<TaskRun[]> {
  const { run } = batch;
  const frame = withKeywords(outer, task.keywords);
  const { run_once, throttle } = frame.keywords;
  const firstScope = (): Scope => new Scope(batch, { host: hosts[0], frame, task });
  const forAll = run_once && (await keywordValue('bool', run_once, firstScope()));
  const once = traitsOf(task).runsOnce || forAll;
  const atOnce = (throttle && (await keywordValue('int', throttle, firstScope()))) ?? 0;
  const throttled = new Slots(atOnce > 0 ? atOnce : hosts.length);
  const step = ++run.lastStep;
  const started: TaskRun[] = [];
  let failed: TaskRun | undefined;
  const onHost = async (host: Host, index: number): Promise<void> => {
    await letEventsIn();
    if (!isActive(batch, frame, host)) return;
    const taskRun = await startTask(batch, host, task, frame, step);
    started[index] = taskRun;
    const ofFailure = once ? hosts : [host];
    if (await runOnHost(taskRun, { ofFailure, ofVariables: forAll ? batch.hosts : ofFailure }, triggers))
      failed = taskRun;
  };
  const chosen = once ? hosts.slice(0, 1) : hosts;
  await allSettled(chosen.map((host, index) => throttled.use(() => run.slots.use(() => onHost(host, index)))));
  if (failed) await spreadFailure(batch, frame, hosts, failed.scope);
  return started.filter(Boolean);
}
