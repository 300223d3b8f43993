/** The `hidden_fields` option: paths such as `spec.containers[0].env` or `metadata.annotations[a.b/c]`. */
import { type Dict, dictGet, isDict, type Value } from '../values.ts';
import { without } from './objects.ts';

function isEmpty(value: Value): boolean {
  return Array.isArray(value) ? value.length === 0 : isDict(value) && Object.keys(value).length === 0;
}

/** A container that the removal leaves empty goes too. What is not touched is shared, not copied. */
function hide(value: Value, [step, ...rest]: readonly string[]): Value {
  if (step === undefined) return value;
  const list = Array.isArray(value) && /^\d+$/.test(step) ? value : undefined;
  const child = isDict(value) ? dictGet(value, step) : list?.[Number(step)];
  if (child === undefined) return value;
  const kept = rest.length > 0 ? hide(child, rest) : undefined;
  if (kept === child) return value;
  const gone = kept === undefined || isEmpty(kept);
  if (list) return list.toSpliced(Number(step), 1, ...(gone ? [] : [kept]));
  return gone ? without(value as Dict, step) : { ...(value as Dict), [step]: kept };
}

export function hideFields(object: Dict, fields: readonly string[] = []): Dict {
  const steps = (field: string): string[] =>
    [...field.matchAll(/\[([^\]]*)\]|[^.[]+/g)].map(([plain, bracketed]) => bracketed ?? plain);
  return fields.reduce<Value>((kept, field) => hide(kept, steps(field)), object) as Dict;
}
