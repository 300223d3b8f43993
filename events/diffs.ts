import type { Diff } from '../module_utils/resources.ts';
import { type Dict, isDict } from '../module_utils/values.ts';

/** The diffs in a task's result: its own, or those of each document of a manifest. */
export function diffsOf(result: Dict): Diff[] {
  if (result.diff === undefined && result.result === undefined) return [];
  const documents = isDict(result.result) && Array.isArray(result.result.results) ? result.result.results : [];
  return [result, ...documents].flatMap((holder) => (isDict(holder) ? [holder.diff].flat() : [])).filter(isDict);
}
