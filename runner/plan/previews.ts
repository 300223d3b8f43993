/** Which tasks a plan runs for real, and which it can say nothing about. */
import { type Task, traitsOf } from '../../loader/playbook.ts';
import type { Dict } from '../../module_utils/values.ts';
import type { TaskRun } from '../model.ts';
import { type Outcome, unknown } from '../task/outcome.ts';

/** Whether the task says, with a plain `changed_when: false`, that it never changes anything. */
export function isMarkedReadOnly({ changedWhen }: Task): boolean {
  return changedWhen.some(
    ({ value }) => value === false || (typeof value === 'string' && /^\s*[Ff]alse\s*$/.test(value)),
  );
}

/** The module knows best: a POST is no read, whatever its task says. */
function onlyReads(task: Task, args: Dict): boolean {
  return traitsOf(task).onlyReads?.(args) ?? isMarkedReadOnly(task);
}

/** For `--run-read-only`. */
export function runsInPlan({ batch: { run }, task }: TaskRun, args: Dict): boolean {
  if (!run.options.runReadOnly || !onlyReads(task, args)) return false;
  const traits = traitsOf(task);
  // After a change that was not made, a wait could last until its timeout.
  return traits.runsCommand || (traits.onlyReads !== undefined && !run.predictedChange);
}

/** For a task that check mode did not run. `changed_when` must not judge it by output that it never gave. */
export function outcomeIfLeftOut(task: Task, args: Dict, raw: Outcome): Outcome | undefined {
  const { runsCommand } = traitsOf(task);
  if (raw.result.failed) return undefined;
  // With `creates`, check mode tells that a command would run, but not what it would do or print.
  const wasLeftOut = raw.unpreviewed || (runsCommand && raw.result.changed === true);
  if (!wasLeftOut) return undefined;
  if (onlyReads(task, args)) return { result: { ...raw.result, changed: false, skipped: true }, unpreviewed: true };
  return unknown(runsCommand ? 'a plan runs no command' : 'its module cannot preview it');
}
