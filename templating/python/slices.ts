import { isTuple, tuple } from '../../module_utils/python/objects.ts';
import { fail } from '../errors.ts';
import { Undefined } from './markers.ts';
import { asInteger } from './numbers.ts';
import { characters, isList, typeName } from './protocols.ts';

/** `a[b:c:d]`. */
export function getSlice(target: unknown, [from = null, to = null, by = null]: readonly unknown[]): unknown {
  if (target instanceof Undefined) return target;
  if (!isList(target) && typeof target !== 'string') return fail(`'${typeName(target)}' object cannot be sliced`);
  const items = isList(target) ? target : characters(target);
  const step = by === null ? 1 : asInteger(by);
  if (step === 0) fail('slice step cannot be zero');
  const [lowest, highest] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const clamp = (index: number): number =>
    Math.min(Math.max(index < 0 ? index + items.length : index, lowest), highest);
  const start = from === null ? (step > 0 ? lowest : highest) : clamp(asInteger(from));
  const stop = to === null ? (step > 0 ? highest : lowest) : clamp(asInteger(to));
  if (typeof items === 'string' && step === 1) return items.slice(start, stop);
  const picked = Array.from({ length: Math.ceil((stop - start) / step) }, (_, index) => items[start + index * step]);
  return typeof target === 'string' ? picked.join('') : isTuple(target) ? tuple(picked) : picked;
}
