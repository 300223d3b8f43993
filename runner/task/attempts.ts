/** Runs a module for one item: `until`, `changed_when`, `failed_when`, `timeout` and `async`. */
import { executorFor } from '../../executors/choose.ts';
import { Refusal } from '../../executors/executor.ts';
import { inProcess } from '../../executors/in-process.ts';
import { type ModuleAction, type Task, traitsOf } from '../../loader/playbook.ts';
import { errorMessage, ModuleError, RunbookError } from '../../module_utils/errors.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import { asWritten } from '../../loader/data.ts';
import { environmentOf, prepareArguments } from './arguments.ts';
import { targetOf } from './connection.ts';
import { type Call, invoke } from './invoke.ts';
import { Jobs } from './jobs.ts';
import { allHold, firstFalse, keywordValue } from './keyword-values.ts';
import { hostNamed, type TaskRun } from '../model.ts';
import { type Outcome, unknown, warn } from './outcome.ts';
import { isMarkedReadOnly, runsInPlan, outcomeIfLeftOut } from '../plan/previews.ts';
import { tracked } from '../tracking/task-tracker.ts';
import { needsFile, noteUnwritten, staleFile } from '../plan/unwritten.ts';
import { timeLimit } from './timeout.ts';

const DEFAULT_RETRIES = 3;
const DEFAULT_DELAY_SECONDS = 5;
const DEFAULT_POLL_SECONDS = 15;

async function prepareCall(taskRun: TaskRun, action: ModuleAction): Promise<Call> {
  const { batch, host, task, frame, scope } = taskRun;
  const { keywords } = frame;
  const { plan, diff = false } = batch.run.options;
  const needsHost = action.module.traits.runsOn === 'host';
  const executor = needsHost
    ? executorFor(await targetOf(batch, host, task, frame, scope), action.module, batch.run.options.worker)
    : inProcess;
  const { python, traits, name } = action.module;
  if (executor !== inProcess && !python && traits.creates !== 'nothing' && (plan || taskRun.tracker)) {
    const what = 'a state does not record its objects, and a plan does not list them';
    warn(batch.run, `${name} runs as Ansible's module on another host or as another user, so ${what}`, taskRun);
  }
  if (keywords.delegate_facts && (await keywordValue('bool', keywords.delegate_facts, scope))) {
    const delegate = await keywordValue('str', keywords.delegate_to, scope);
    if (delegate) scope.stageFor(hostNamed(batch.run, delegate));
  }
  const definition = await action.module.load();
  const limit = keywords.timeout && (await timeLimit(scope));
  return {
    executor,
    module: action.module,
    definition,
    prepared: await tracked(taskRun, 'arguments', () => prepareArguments(action, definition, taskRun)),
    environment: needsHost && frame.environments.length > 0 ? await environmentOf(scope) : undefined,
    checkMode: plan || ((await keywordValue('bool', keywords.check_mode, scope)) ?? batch.context.checkMode),
    diffMode: (await keywordValue('bool', keywords.diff, scope)) ?? diff,
    limit,
  };
}

/** A task that only asks, such as `kubectl get` with `changed_when: false`. Its exit code is its answer. */
function isProbe(task: Task): boolean {
  return isMarkedReadOnly(task) && (traitsOf(task).opaque || traitsOf(task).creates === 'nothing');
}

function noteFailure({ batch, ref }: TaskRun): void {
  batch.run.options.ledger?.blockPrune(`task '${ref.name}' failed`);
}

async function invokeAsync(taskRun: TaskRun, call: Call): Promise<Outcome> {
  const { task, scope, batch } = taskRun;
  const seconds = await keywordValue('int', task.async, scope);
  if (!seconds || seconds < 0) return invoke(taskRun, call);
  const poll = (await keywordValue('int', task.poll, scope)) ?? DEFAULT_POLL_SECONDS;
  if (call.executor.runsAsync && !call.checkMode) return invoke(taskRun, { ...call, async: { seconds, poll } });
  const failure = new ModuleError(`async task did not complete within the requested time - ${seconds}s`);
  const inBackground = poll === 0;
  const ownLimit = !inBackground && call.limit && call.limit.seconds < seconds;
  const work = invoke(taskRun, ownLimit ? call : { ...call, limit: { seconds, failure } });
  if (!inBackground) {
    const outcome = await work;
    return { ...outcome, result: { started: true, finished: true, ansible_job_id: Jobs.newId(), ...outcome.result } };
  }
  // A dry run is over at once, and a later async_status still needs its job.
  const preview = call.checkMode ? await work : undefined;
  const id = batch.run.jobs.start(
    work.then(({ result }) => {
      if (result.failed) noteFailure(taskRun);
      return result;
    }),
  );
  if (preview?.unpreviewed && batch.run.options.plan) return preview;
  const changed = preview ? (preview.result.changed ?? false) : true;
  return { result: { failed: false, started: true, finished: false, ansible_job_id: id, changed } };
}

/** Applies `changed_when` and `failed_when`. */
async function judge({ task, scope }: TaskRun, outcome: Outcome): Promise<Outcome> {
  const result = { ...outcome.result };
  const publish = (): unknown => task.register !== undefined && scope.local.set(task.register, { ...result });
  let step = 'changed_when';
  let { error } = outcome;
  try {
    publish();
    if (result.skipped) return outcome;
    if (task.changedWhen.length > 0) {
      result.changed = await allHold(task.changedWhen, scope);
      publish();
    }
    step = 'failed_when';
    const [first] = task.failedWhen;
    if (first) {
      result.failed_when_result = await allHold(task.failedWhen, scope);
      result.failed = result.failed_when_result;
      const conditions = task.failedWhen.map(({ value }) => pythonStr(asWritten(value))).join(' and ');
      if (!outcome.result.failed)
        error = new RunbookError(`failed_when holds: ${conditions}`, { position: first.position });
    }
  } catch (thrown) {
    if (!(thrown instanceof RunbookError)) throw thrown;
    Object.assign(result, {
      failed: true,
      [`${step}_result`]: errorMessage(thrown),
      msg: result.msg ?? thrown.message,
    });
    error = thrown;
  }
  publish();
  return { ...outcome, result, error: result.failed ? error : undefined };
}

/** Ansible's `msg` for a failure that has none. The diagnostic says what happened. */
function withMessage(outcome: Outcome): Outcome {
  if (outcome.result.failed) outcome.result.msg ??= 'Task failed: Action failed: Unknown error.';
  return outcome;
}

export async function runModule(taskRun: TaskRun, action: ModuleAction): Promise<Outcome> {
  const { task, scope, ref, batch } = taskRun;
  const { run, context } = batch;
  let call = await prepareCall(taskRun, action);
  if (run.options.plan && runsInPlan(taskRun, call.prepared.args)) {
    call = { ...call, checkMode: (await keywordValue('bool', taskRun.frame.keywords.check_mode, scope)) ?? false };
    scope.reads.predicted ||= run.predictedChange;
  }
  taskRun.tracker?.given(call.prepared.args);
  if (taskRun.tracker && action.module.traits.opaque) await run.options.ledger?.beforeOpaque();
  const stale = run.options.plan ? staleFile(taskRun, call.prepared.args) : undefined;
  if (stale !== undefined) return needsFile(stale);
  const given = task.retries && (await keywordValue('int', task.retries, scope));
  const retries = Math.max(0, given ?? (task.until.length > 0 ? DEFAULT_RETRIES : 0));
  for (let attempt = 1; ; attempt++) {
    const raw = await tracked(taskRun, 'arguments', () => (task.async ? invokeAsync : invoke)(taskRun, call));
    if (context.signal.aborted && raw.result.failed) return raw;
    // The task may have run on the host, in part or in full.
    if (raw.error instanceof Refusal) return raw;
    const leftOut = run.options.plan && call.checkMode && outcomeIfLeftOut(task, call.prepared.args, raw);
    if (leftOut) return leftOut;
    // `changed_when: false` hides the change, but the file would be written all the same.
    if (run.options.plan && call.checkMode && raw.result.changed && isMarkedReadOnly(task))
      await noteUnwritten(taskRun);
    if (retries > 0) raw.result.attempts = attempt;
    const isJudged = task.register !== undefined || task.changedWhen.length + task.failedWhen.length > 0;
    const outcome = isJudged ? await judge(taskRun, raw) : raw;
    const finish = (last: Outcome): Outcome => {
      if (raw.result.failed && (last.result.failed || !isProbe(task))) noteFailure(taskRun);
      return withMessage(last);
    };
    // Check mode skips the module every time, so there is nothing to wait for.
    if (retries === 0 || outcome.unpreviewed) return finish(outcome);

    const awaitsWrite = run.options.plan && (run.predictedChange || outcome.result.changed === true);
    if (awaitsWrite) scope.reads.predicted = true;
    const unmet = task.until.length > 0 ? await firstFalse(task.until, scope) : undefined;
    if (task.until.length > 0 ? !unmet : !outcome.result.failed) return finish(outcome);
    if (awaitsWrite) return unknown('it waits for the outcome of a change');
    if (attempt > retries) {
      const message = `After ${attempt} attempts, this still does not hold: ${pythonStr(unmet?.written)}`;
      const error = outcome.result.failed
        ? outcome.error
        : new RunbookError(message, { position: task.until[0]?.position });
      const tolerated = outcome.result.failed_when_result === false;
      if (tolerated) warn(run, `until never held in '${ref.name}', but failed_when lets the task pass`, taskRun);
      return finish({ ...outcome, result: { ...outcome.result, attempts: retries, failed: true }, error, tolerated });
    }
    run.options.emit({ type: 'task_retry', task: ref, attempt, retries_left: retries + 1 - attempt });
    const delay = (await keywordValue('float', task.delay, scope)) ?? DEFAULT_DELAY_SECONDS;
    await context.clock.sleep((delay < 0 ? 1 : delay) * 1000, context.signal);
  }
}
