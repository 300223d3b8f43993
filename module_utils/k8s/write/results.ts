/** Outcomes in the shapes that kubernetes.core gives them. */
import { errorMessage, ModuleError, RunbookError } from '../../errors.ts';
import type { ModuleContext, ModuleResult } from '../../module.ts';
import type { Diff } from '../../resources.ts';
import { hideFields } from '../hidden-fields.ts';
import { maskedSides, type WriteResult } from './carry-out.ts';
import { differingParts } from './compare.ts';
import type { Convergence, ConvergeOptions } from './converge.ts';

/** Only the parts that differ, and `{}` for an object that did not change. */
export function diffOf({ decision, changed, object }: WriteResult, hiddenFields?: readonly string[]): Diff {
  if (!changed) return {};
  const { before, after } = maskedSides(decision.live, object, hiddenFields);
  return differingParts(before, after);
}

export function durationOf({ waited }: WriteResult): number {
  return Math.floor(waited?.seconds ?? 0);
}

/** Fails the task with an outcome's error, and with a result that tells what was written before it. */
export function failWith(error: unknown, result: ModuleResult, context: ModuleContext, where = ''): never {
  if (!(error instanceof RunbookError)) {
    if (context.signal.aborted) throw new ModuleError('Interrupted', { cause: error, result });
    throw error;
  }
  const { hint, position } = error;
  const own = error instanceof ModuleError ? error.result : {};
  throw new ModuleError(`${error.message}${where}`, { cause: error, hint, position, result: { ...own, ...result } });
}

/** The result of one definition of `k8s` or `k8s_service`. */
function documentResult(outcome: WriteResult, context: ModuleContext, options: ConvergeOptions): ModuleResult {
  const { decision, changed, object, error } = outcome;
  const details =
    error === undefined ? undefined : { ...(error instanceof ModuleError && error.result), msg: errorMessage(error) };
  if (details && !outcome.waited && !changed) return { changed, result: {}, error: details };
  const method = decision.report?.method;
  const hasDiff = context.diffMode && method !== undefined && method !== 'create' && method !== 'delete';
  return {
    changed,
    result: hideFields(object ?? {}, options.hiddenFields),
    ...decision.report,
    ...(options.wait && !context.checkMode && method !== undefined && { duration: durationOf(outcome) }),
    ...(hasDiff && { diff: diffOf(outcome, options.hiddenFields) }),
    ...(details && { error: details }),
    ...(outcome.warnings.length > 0 && { warnings: outcome.warnings }),
  };
}

/** One definition gives its own result; any other number gives `result.results`. */
export function taskResult(
  { outcomes, failed }: Convergence,
  total: number,
  context: ModuleContext,
  options: ConvergeOptions,
): ModuleResult {
  const results = outcomes.map((outcome) => documentResult(outcome, context, options));
  const changed = outcomes.some((outcome) => outcome.changed);
  const [only] = total === 1 ? results : [];
  if (!failed) return only ?? { changed, result: { results } };
  if (only)
    return failWith(failed.error, failed.waited || changed ? { ...only, error: undefined } : { changed }, context);
  const where = failed.waited ? '' : ` [object ${outcomes.indexOf(failed) + 1} of ${total}]`;
  return failWith(failed.error, { changed, result: { results } }, context, where);
}
