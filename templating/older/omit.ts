/** Up to ansible-core 2.18, `omit` is text. It passes through filters and variables, and only a task drops it. */
import { dictEntries, dictFrom } from '../../module_utils/values.ts';
import { assembled, type Source, type SourceDict } from '../source.ts';
import { isList, isMapping } from '../python/protocols.ts';

export const OMIT_TEXT = `__omit_place_holder__${'0'.repeat(40)}`;

function holdsOmit(value: unknown): boolean {
  return isList(value) || isMapping(value) ? Object.values(value).some(holdsOmit) : value === OMIT_TEXT;
}

/** An item of a list stays. */
export function withoutOmitted<T>(value: T): T {
  if (!holdsOmit(value)) return value;
  if (isList(value)) return assembled(value.map(withoutOmitted) as Source[]) as T;
  if (!isMapping(value)) return value;
  const kept = dictEntries(value).filter(([, item]) => item !== OMIT_TEXT);
  return assembled(dictFrom(kept.map(([key, item]) => [key, withoutOmitted(item)])) as SourceDict) as T;
}
