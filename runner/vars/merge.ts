import { isMapping } from '../../loader/data.ts';
import { dictEntries, dictFrom, dictGet } from '../../module_utils/values.ts';
import { assembled, type Source } from '../../templating/index.ts';

/** `hash_behaviour: merge`. Only dicts that are written as such merge: a template that gives one replaces. */
export function merged(base: Source | undefined, over: Source): Source {
  if (!isMapping(base) || !isMapping(over)) return over;
  const overlaid = dictEntries(over).map(([key, value]) => [key, merged(dictGet(base, key), value)] as const);
  return assembled(dictFrom([...dictEntries(base), ...overlaid]));
}
