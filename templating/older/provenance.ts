/**
 * Up to ansible-core 2.18, a template may build a condition, which is then evaluated. That is safe only if all that
 * the template read was written by an author, so each rendering keeps track of whether it was.
 */
import { isDict } from '../../module_utils/values.ts';
import { Deferred, KeptText, type WrittenTexts } from '../source.ts';

/** Neither can call anything, wherever it is pasted. */
const NUMBER = /^-?[\d.]*$/;
const PLAIN_KEY = /^[\w./-]*$/;

const writtenContainers = new WeakMap<WrittenTexts, WeakSet<object>>();

/** A template in the variable is judged by what it reads in turn. */
export function isWritten(source: unknown, written: WrittenTexts): boolean {
  if (typeof source === 'string') return NUMBER.test(source) || written.has(source);
  if (source instanceof Deferred) return source instanceof KeptText && written.has(source.text);
  if (!Array.isArray(source) && !isDict(source)) return true;
  const known = writtenContainers.get(written) ?? new WeakSet();
  if (known.has(source)) return true;
  const all = Object.entries(source).every(
    ([key, item]) => (PLAIN_KEY.test(key) || written.has(key)) && isWritten(item, written),
  );
  if (all) writtenContainers.set(written, known.add(source));
  return all;
}

/** What was made from written text alone counts as written. */
export function addWritten(value: unknown, written: WrittenTexts): void {
  if (typeof value === 'string') written.add(value);
  else if (Array.isArray(value) || isDict(value)) for (const item of Object.values(value)) addWritten(item, written);
}
