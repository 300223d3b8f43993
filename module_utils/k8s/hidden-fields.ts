/** The `hidden_fields` option: paths such as `spec.containers[0].env` or `metadata.annotations[a.b/c]`. */
import { type Dict, dictFrom, isDict, type Value } from '../values.ts';

function isEmpty(value: Value): boolean {
  return Array.isArray(value) ? value.length === 0 : isDict(value) && Object.keys(value).length === 0;
}

/**
 * All paths are followed at once, so each index means an item of the list as it was. A container that the removal
 * leaves empty goes too. What is not touched is shared, not copied.
 */
function hide(value: Value, paths: readonly string[][]): Value {
  if (paths.length === 0 || !(Array.isArray(value) || isDict(value))) return value;
  const entries: [string, Value][] = Object.entries(value);
  const kept = entries.flatMap(([key, child]): [string, Value][] => {
    const below = paths.filter(([step]) => step === key).map((path) => path.slice(1));
    if (below.some((path) => path.length === 0)) return [];
    const rest = hide(child, below);
    return rest !== child && isEmpty(rest) && !isEmpty(child) ? [] : [[key, rest]];
  });
  return Array.isArray(value) ? kept.map(([, item]) => item) : dictFrom(kept);
}

export function hideFields(object: Dict, fields: readonly string[] = []): Dict {
  const steps = (field: string): string[] =>
    [...field.matchAll(/\[([^\]]*)\]|[^.[]+/g)].map(([plain, bracketed]) => bracketed ?? plain);
  return hide(object, fields.map(steps)) as Dict;
}
