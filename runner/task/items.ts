/** Runs a task on one host: its condition and action, once or for each item of its loop. */
import { Refusal } from '../../executors/executor.ts';
import { type Loop, type Task, traitsOf } from '../../loader/playbook.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import { isVariableName } from '../../module_utils/python/names.ts';
import { pythonType } from '../../module_utils/python/repr.ts';
import { type Dict, dictFrom, type Value } from '../../module_utils/values.ts';
import { assembled, loopItems, render, renderItems } from '../../templating/index.ts';
import { unknownIfUnplannable } from '../plan/unknown.ts';
import { validateVariables } from './argument-specs.ts';
import { renderArguments } from './arguments.ts';
import { runModule } from './attempts.ts';
import { allHold, firstFalse, keywordValue } from './keyword-values.ts';
import { resolveInclude } from '../play/includes.ts';
import type { TaskRun } from '../model.ts';
import { withOlderHint } from './older-hint.ts';
import { failure, hasFailed, type Outcome, reportEnd, skipped, statusOf } from './outcome.ts';
import { tracked } from '../tracking/task-tracker.ts';
import { letEventsIn } from '../slots.ts';
import { noteUnwritten } from '../plan/unwritten.ts';

function failed(taskRun: TaskRun, error: unknown): Outcome {
  return failure(taskRun.batch.context.signal.aborted ? new RunbookError('Interrupted', { cause: error }) : error);
}

async function updateNoLog(taskRun: TaskRun): Promise<void> {
  const field = taskRun.frame.keywords.no_log;
  if (!field) return;
  // If it cannot be told whether to hide the output, it is hidden.
  taskRun.noLog = (await keywordValue('bool', field, taskRun.scope).catch(() => true)) ?? false;
}

async function act(taskRun: TaskRun, variables: Dict): Promise<Outcome> {
  const { task, scope } = taskRun;
  const { action } = task;
  if (action.type === 'module') return runModule(taskRun, action);
  if (action.type === 'validate_argument_spec') return validateVariables(taskRun, action.options, action.entryPoint);
  if (action.type === 'meta') return { result: {} };
  if (action.type === 'unsupported') throw new RunbookError(action.problem.message, action.problem);
  if (action.type === 'templated') {
    const name = await tracked(taskRun, 'arguments', () => keywordValue('str', action.name, scope));
    return runModule(taskRun, await action.resolve(name ?? '', taskRun.batch.run.written));
  }
  const { apply: _apply, ...values } = action.args.values;
  const options = await tracked(taskRun, 'arguments', () =>
    renderArguments({ ...action.args, values: assembled(values) }, scope),
  );
  taskRun.tracker?.given(options);
  taskRun.includes.push(await resolveInclude(taskRun, action, options, variables));
  const { file = null, ...include_args } = options;
  const result: Dict = action.type === 'include_tasks' ? { include: file, include_args } : { include_args };
  return { result: task.loop ? result : { ...result, changed: false } };
}

async function runItem(taskRun: TaskRun, variables: Dict): Promise<Outcome> {
  let outcome: Outcome;
  try {
    const { frame, scope, tracker } = taskRun;
    const unmet = frame.when.length > 0 && (await tracked(taskRun, 'conditions', () => firstFalse(frame.when, scope)));
    if (unmet && tracker) await tracker.skipped();
    if (unmet) return unknownIfUnplannable(taskRun, skipped(unmet.written));
    outcome = unknownIfUnplannable(taskRun, await act(taskRun, variables));
  } catch (error) {
    outcome = unknownIfUnplannable(taskRun, failed(taskRun, error));
  }
  if (taskRun.batch.run.options.plan && (outcome.result.changed || outcome.unpreviewed)) await noteUnwritten(taskRun);
  return hasFailed(outcome) ? withOlderHint(taskRun, outcome) : outcome;
}

/** Where `with_first_found` looks. */
function folderFor(task: Task): 'files' | 'templates' | 'vars' {
  const { finds, creates } = traitsOf(task);
  return finds && creates === 'nothing' ? finds.folder : 'files';
}

async function itemsOf({ lookup, source }: Loop, { scope, task }: TaskRun): Promise<Value[]> {
  if (lookup !== undefined)
    return loopItems(lookup, source.value, scope.environment(), source.position, folderFor(task));
  const items = await renderItems(source.value, scope.environment());
  if (Array.isArray(items)) return items;
  throw new RunbookError(`The \`loop\` value must resolve to a 'list', not '${pythonType(items ?? null)}'.`, {
    position: source.position,
    hint: 'For a mapping use the dict2items filter, and for a lookup use query().',
  });
}

function extendedInfo(items: Value[], index: number, withAllItems: boolean): Dict {
  const { length } = items;
  return {
    index: index + 1,
    index0: index,
    first: index === 0,
    last: index === length - 1,
    length,
    revindex: length - index,
    revindex0: length - index - 1,
    ...(withAllItems ? { allitems: items } : {}),
    ...(index < length - 1 ? { nextitem: items[index + 1] ?? null } : {}),
    ...(index > 0 ? { previtem: items[index - 1] ?? null } : {}),
  };
}

/** Gives a function from an item's index to the loop's variables, which also go into the item's result. */
async function loopVariables({ task, scope }: TaskRun, items: Value[]): Promise<(index: number) => Dict> {
  const control = task.loopControl;
  const itemName = (await keywordValue('str', control.loop_var, scope)) ?? 'item';
  const indexName = await keywordValue('str', control.index_var, scope);
  for (const name of [itemName, indexName]) {
    if (name !== undefined && !isVariableName(name))
      throw new RunbookError(`Invalid variable name '${name}' in loop_control`);
  }
  const extended = await keywordValue('bool', control.extended, scope);
  const withAllItems = (await keywordValue('bool', control.extended_allitems, scope)) ?? true;
  return (index) => {
    const entries: [string, Value][] = [
      [itemName, items[index] ?? null],
      ['ansible_loop_var', itemName],
    ];
    if (indexName !== undefined) entries.push([indexName, index], ['ansible_index_var', indexName]);
    if (extended) entries.push(['ansible_loop', extendedInfo(items, index, withAllItems)]);
    return dictFrom(entries);
  };
}

function summary(outcomes: readonly Outcome[]): Outcome {
  const results = outcomes.map(({ result }) => result);
  const changed = results.some((result) => Boolean(result.changed));
  const allSkipped = outcomes.every((outcome) => statusOf(outcome) === 'skipped');
  const ofPlan = {
    unknown: outcomes.some((outcome) => outcome.unknown),
    unpreviewed: outcomes.some((outcome) => outcome.unpreviewed),
  };
  if (results.some((result) => result.failed)) {
    const error = outcomes.map((outcome) => outcome.error).find((each) => each instanceof Refusal);
    const result = { results, skipped: false, failed: true, msg: 'One or more items failed', changed };
    return { result, error, tolerated: !outcomes.some(hasFailed) };
  }
  const msg = allSkipped ? 'All items skipped' : 'All items completed';
  return {
    result: { results, skipped: allSkipped, msg, changed, ...(ofPlan.unknown ? { unknown: true } : {}) },
    ...ofPlan,
  };
}

async function runLoop(taskRun: TaskRun, items: Value[], outcomes: Outcome[]): Promise<void> {
  const { task, scope, batch, frame } = taskRun;
  const { clock, signal } = batch.context;
  const variablesAt = await loopVariables(taskRun, items);
  const pause = await keywordValue('float', task.loopControl.pause, scope);
  let anyHidden = false;
  try {
    for (const [index, value] of items.entries()) {
      if (index > 0 && pause) await clock.sleep(pause * 1000, signal);
      await letEventsIn();
      signal.throwIfAborted();
      const started = clock.now();
      const variables = variablesAt(index);
      for (const [name, each] of Object.entries(variables)) scope.local.set(name, each);
      taskRun.tracker?.startItem(value);
      await updateNoLog(taskRun);
      anyHidden ||= taskRun.noLog;
      const bare = await runItem(taskRun, variables);
      const outcome = { ...bare, result: { ...bare.result, ...variables } };
      outcomes.push(outcome);
      if (task.register !== undefined) scope.local.set(task.register, outcome.result);
      const { label: field, break_when } = task.loopControl;
      // A label stands in for an item that is too long or too secret to show, so the item is no fallback for it.
      const label = field ? await render(field.value, scope.environment()).catch(() => `item ${index + 1}`) : value;
      const ignored = hasFailed(outcome) && (await keywordValue('bool', frame.keywords.ignore_errors, scope));
      reportEnd(taskRun, outcome, started, { item: { index, total: items.length, label: label ?? null }, ignored });
      if (outcome.error instanceof Refusal || (break_when.length > 0 && (await allHold(break_when, scope)))) break;
    }
  } finally {
    taskRun.noLog = anyHidden;
  }
}

/** Never rejects: whatever goes wrong is in the outcome. */
export async function runItems(taskRun: TaskRun): Promise<Outcome> {
  const { task, frame, scope } = taskRun;
  await updateNoLog(taskRun);
  const { loop } = task;
  if (!loop) return runItem(taskRun, {});
  let items: Value[];
  try {
    items = await tracked(taskRun, 'loop', () => itemsOf(loop, taskRun));
    taskRun.tracker?.loopsOver(items);
  } catch (error) {
    // `when: things is defined` may guard a loop over them.
    const unmet = await firstFalse(frame.when, scope).catch(() => undefined);
    const outcome = unmet ? skipped(unmet.written) : unknownIfUnplannable(taskRun, failed(taskRun, error));
    return hasFailed(outcome) ? withOlderHint(taskRun, outcome) : outcome;
  }
  if (items.length === 0) {
    const result = { changed: false, skipped: true, skipped_reason: 'No items in the list', results: [] };
    return unknownIfUnplannable(taskRun, { result });
  }
  const outcomes: Outcome[] = [];
  try {
    await runLoop(taskRun, items, outcomes);
    return { ...summary(outcomes), cutShort: outcomes.length < items.length };
  } catch (error) {
    const { result, error: cause } = failed(taskRun, error);
    const { results = [], changed = false } = summary(outcomes).result;
    return unknownIfUnplannable(taskRun, { result: { ...result, results, changed }, error: cause });
  }
}
