/** How a task or a loop item ended, and the event that says so. */
import { Refusal, Unreachable } from '../../executors/executor.ts';
import { errorMessage, ModuleError } from '../../module_utils/errors.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import type { Dict, Value } from '../../module_utils/values.ts';
import { diagnosticAt, toDiagnostic } from '../../events/diagnostics.ts';
import type { Diagnostic, LoopItem, TaskStatus } from '../../events/types.ts';
import type { Run, TaskRun } from '../model.ts';

export interface Outcome {
  /** What `register` keeps. */
  readonly result: Dict;
  /** Why it failed, if there is more to say than the result's `msg`. */
  readonly error?: unknown;
  /** Is added to the diagnostic of a failure. */
  readonly hint?: string | undefined;
  readonly show?: boolean | undefined;
  /** Its `diff` was not asked for, as a Python module may always return one. */
  readonly unaskedDiff?: boolean | undefined;
  /** Check mode could not run the module. */
  readonly unpreviewed?: boolean | undefined;
  /** A plan cannot tell what it would do. */
  readonly unknown?: boolean | undefined;
  /** `until` never held, so the result says `failed`, but `failed_when` lets the task pass. */
  readonly tolerated?: boolean | undefined;
  /** `break_when` left items unrun. */
  readonly cutShort?: boolean | undefined;
}

const CENSORED = "the output has been hidden due to the fact that 'no_log: true' was specified for this result";

export function hasFailed({ result, tolerated, error }: Outcome): boolean {
  return (Boolean(result.failed) && !tolerated) || error instanceof Unreachable;
}

export function statusOf(outcome: Outcome): TaskStatus {
  const { result } = outcome;
  if (hasFailed(outcome)) return 'failed';
  if (result.skipped) return 'skipped';
  return result.changed ? 'changed' : 'ok';
}

export function definedKeys(result: Readonly<Record<string, unknown>>): Dict {
  return Object.fromEntries(Object.entries(result).filter(([, value]) => value !== undefined)) as Dict;
}

export function failure(error: unknown): Outcome {
  if (error instanceof Unreachable) return { result: { changed: false, unreachable: true, msg: error.message }, error };
  const partial = error instanceof ModuleError ? definedKeys(error.result) : {};
  return { result: { changed: false, ...partial, failed: true, msg: partial.msg ?? errorMessage(error) }, error };
}

export function skipped(condition: Value): Outcome {
  const skip_reason = 'Conditional result was False';
  return { result: { changed: false, skipped: true, skip_reason, false_condition: condition } };
}

export function unknown(what: string): Outcome {
  return { result: { changed: true, unknown: true, msg: `Known only in a real run: ${what}.` }, unknown: true };
}

export function warn(run: Run, message: string, taskRun?: TaskRun): void {
  if (run.warned.has(message)) return;
  run.warned.add(message);
  const summary = taskRun?.noLog ? 'A warning was hidden by no_log' : message;
  const diagnostic = diagnosticAt('warning', summary, taskRun?.task.position);
  run.options.emit({ type: 'diagnostic', task: taskRun?.ref, diagnostic });
}

export function diagnose(taskRun: TaskRun, outcome: Outcome): Diagnostic {
  const diagnostic = causeOf(taskRun, outcome);
  return { ...diagnostic, detail: [diagnostic.detail, outcome.hint].filter(Boolean).join('\n') };
}

function causeOf({ task, noLog }: TaskRun, { result, error }: Outcome): Diagnostic {
  if (noLog && !(error instanceof Refusal))
    return diagnosticAt('error', `The task failed, and ${CENSORED}`, task.position);
  if (error !== undefined) return toDiagnostic(error, task.position);
  return diagnosticAt('error', pythonStr(result.msg || 'The task failed'), task.position);
}

function censored({ result: { changed = false, attempts }, unknown }: Outcome): Dict {
  return {
    censored: CENSORED,
    changed,
    ...(typeof attempts === 'number' && { attempts }),
    ...(unknown && { unknown }),
  };
}

export function reportEnd(
  taskRun: TaskRun,
  outcome: Outcome,
  started: number,
  { item, ignored }: { readonly item?: LoopItem; readonly ignored?: boolean },
): void {
  const { batch, ref, noLog } = taskRun;
  const status = statusOf(outcome);
  const diagnostic = status === 'failed' ? diagnose(taskRun, outcome) : undefined;
  batch.run.options.emit({
    type: 'task_complete',
    task: ref,
    item: item && noLog ? { ...item, label: '(censored due to no_log)' } : item,
    status,
    ignored: ignored || undefined,
    result: noLog ? censored(outcome) : outcome.result,
    show_result: (outcome.show && !noLog) || undefined,
    has_diff: outcome.unaskedDiff ? false : undefined,
    diagnostic,
    elapsed_seconds: (batch.context.clock.now() - started) / 1000,
  });
}
