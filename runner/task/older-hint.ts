/** Tells whether a task failed only because it was written for ansible-core 2.18 or before. */
import { isDeepStrictEqual } from 'node:util';
import { findFile } from '../../loader/search.ts';
import { type Field, traitsOf } from '../../loader/playbook.ts';
import { stepsOf, walkTasks } from '../../loader/walk.ts';
import { RunbookError, unlessOurs } from '../../module_utils/errors.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import { type Dict, dictGet } from '../../module_utils/values.ts';
import { LimitFault } from '../../templating/errors.ts';
import { type Environment, isTrue, render, renderFile, type Source, Template } from '../../templating/index.ts';
import type { TaskRun } from '../model.ts';
import { olderRulesOf } from '../vars/magic.ts';
import { Scope } from '../vars/scope.ts';
import type { Outcome } from './outcome.ts';

const HINT =
  'ansible-core 2.18 and before evaluate this otherwise. If it was written for them, add --ansible-version 2.18.';

/** The lookups that may be called a second time, since they start nothing and write nothing. */
const HARMLESS_LOOKUPS = /^(?:file|template|fileglob|first_found|ini|csvfile|vars|varnames|env|items|list|dict)$/;

/** How a module or an API server says that a value has the wrong type. */
const WRONG_TYPE = /cannot unmarshal|unable to convert|expected string|must be of type|NoneType/;

const AS_STORED = 'stored_fact_';

/** The names that `set_fact` gives a template's value, which the older rules would have stored in another type. */
function templatedFacts({ batch: { run } }: TaskRun): Set<string> {
  const plays = run.project.playbooks.flatMap((playbook) => playbook.plays);
  const names = walkTasks([...plays.flatMap(stepsOf), ...run.project.included.flat()]).flatMap((task) => {
    const values = traitsOf(task).sets === 'options' && 'args' in task.action ? task.action.args.values : {};
    return Object.keys(values).filter((name) => values[name] instanceof Template);
  });
  return new Set(names);
}

/** The task's environment, for templates that no one sees and that change nothing. */
function trialEnvironment(taskRun: TaskRun, older: boolean): Environment {
  const { batch, host, frame, task } = taskRun;
  const scope = new Scope(batch, { host, frame, task });
  for (const [name, value] of taskRun.scope.local) scope.local.set(name, value);
  const facts = older ? templatedFacts(taskRun) : new Set();
  const get = (name: string): Source | undefined => {
    if (name.startsWith(AS_STORED)) return scope.get(name.slice(AS_STORED.length));
    return facts.has(name) && host.set.has(name) ? new Template(`{{ (${AS_STORED}${name}) }}`) : scope.get(name);
  };
  return {
    ...scope.environment(),
    variables: { get, names: () => scope.names() },
    context: { ...batch.context, warn: () => undefined },
    older: older ? 'literals' : undefined,
    plugins: undefined,
    external: undefined,
    beforeLookup(name) {
      if (!HARMLESS_LOOKUPS.test(name)) throw new RunbookError(`The ${name} lookup is not run twice`);
    },
  };
}

/** Goes through the task's templates. Gives its arguments, or nothing if the task would fail before or without its module. */
async function tryTemplates(taskRun: TaskRun, environment: Environment): Promise<Dict | undefined> {
  const { task, frame, scope } = taskRun;
  const { action, loop } = task;
  const allHold = async (conditions: readonly Pick<Field, 'value'>[]): Promise<boolean> => {
    for (const { value } of conditions) if (!(await isTrue(value, environment))) return false;
    return true;
  };
  if (loop && !loop.lookup && !Array.isArray(await render(loop.source.value, environment))) return undefined;
  // A loop that could not start has no item for the rest.
  if ((loop && !scope.local.has('ansible_loop_var')) || !(await allHold(frame.when)) || !('args' in action)) return {};
  const { asserts, expressions, finds } = traitsOf(task);
  const assertions = asserts ? expressions.flatMap((name) => [action.args.values[name] ?? []].flat()) : [];
  if (assertions.length > 0) return (await allHold(assertions.map((value) => ({ value })))) ? {} : undefined;
  const args = (await render(action.args.values, environment)) as Dict;
  const template = finds?.folder === 'templates' ? dictGet(args, finds.option) : undefined;
  if (typeof template === 'string')
    await renderFile(findFile(template, 'templates', environment.searchPath, environment.context.env), environment);
  const hasRun = task.register === undefined || scope.local.has(task.register);
  for (const conditions of hasRun ? [task.changedWhen, task.until] : []) await allHold(conditions);
  return hasRun && task.failedWhen.length > 0 && (await allHold(task.failedWhen)) ? undefined : args;
}

export async function withOlderHint(taskRun: TaskRun, outcome: Outcome): Promise<Outcome> {
  const { result, error } = outcome;
  const wasCostly = result.timedout !== undefined || (error instanceof Error && error.cause instanceof LimitFault);
  if (olderRulesOf(taskRun.batch.run) || taskRun.batch.context.signal.aborted || wasCostly) return outcome;
  const trial = (older: boolean): Promise<Dict | undefined> =>
    tryTemplates(taskRun, trialEnvironment(taskRun, older)).catch(unlessOurs);
  const before = await trial(true);
  if (!before) return outcome;
  const now = await trial(false);
  const differs = !now || (WRONG_TYPE.test(pythonStr(result.msg ?? '')) && !isDeepStrictEqual(now, before));
  return differs ? { ...outcome, hint: HINT } : outcome;
}
