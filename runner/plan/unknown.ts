/** What a plan knows of a task, and when it must say that it does not know. */
import { Refusal } from '../../executors/executor.ts';
import { traitsOf } from '../../loader/playbook.ts';
import { isNotFound } from '../../module_utils/errors.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import { TemplateError, UndefinedError } from '../../templating/index.ts';
import type { TaskRun, Uncertainty } from '../model.ts';
import { hasFailed, type Outcome, unknown } from '../task/outcome.ts';
import { missedFile, needsFile } from './unwritten.ts';

/** In a plan, a failure that comes of reading what only a real write gives is no failure. */
export function unknownIfUnplannable(taskRun: TaskRun, outcome: Outcome): Outcome {
  const { batch, scope, task } = taskRun;
  // A lookup with errors='ignore' goes on without the file.
  if (scope.reads.unwrittenFile !== undefined) return needsFile(scope.reads.unwrittenFile);
  if (!batch.run.options.plan || !hasFailed(outcome) || outcome.error instanceof Refusal) return outcome;
  const { reads } = scope;
  if (reads.unknown !== undefined) return unknown(`it needs '${reads.unknown}'`);
  const file = missedFile(taskRun, outcome);
  if (file !== undefined) return needsFile(file);
  if (batch.run.unknown > 0 && isNotFound(outcome.error))
    return unknown(`an earlier task may make what it misses (${pythonStr(outcome.result.msg ?? '')})`);
  const isJudgement =
    traitsOf(task).asserts || traitsOf(task).runsCommand || outcome.result.failed_when_result === true;
  const fromPrediction = reads.predicted && (isJudgement || outcome.error instanceof TemplateError);
  // An include that could not be foreseen might have set the variable.
  const mightBeSet = batch.run.unknown > 0 && outcome.error instanceof UndefinedError;
  return fromPrediction || mightBeSet ? unknown('it needs the outcome of a change') : outcome;
}

/** How far a plan can trust what the task has set. It also counts the task among the unknown or the changing. */
export function uncertaintyOf({ batch, scope, task }: TaskRun, outcome: Outcome): Uncertainty | undefined {
  const { run } = batch;
  if (!run.options.plan) return undefined;
  if (outcome.unknown) run.unknown++;
  if (traitsOf(task).runsOn === 'play')
    return outcome.unknown ? 'unknown' : scope.reads.predicted ? 'predicted' : undefined;
  if (outcome.result.changed) run.predictedChange = true;
  if (outcome.unknown || outcome.unpreviewed) return 'unknown';
  return run.predictedChange ? 'predicted' : undefined;
}
