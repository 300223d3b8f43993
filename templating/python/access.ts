/** `a.b`, `a[b]` and `a[b:c]`. Only own keys and listed methods are reached, never a JavaScript property. */
import { isTuple, PythonObject, tuple } from '../../module_utils/python/objects.ts';
import { pythonRepr } from '../../module_utils/python/repr.ts';
import { dictGet } from '../../module_utils/values.ts';
import { fail, UndefinedFault } from '../errors.ts';
import { dictMethods, listMethods, numberMethods } from './collection-methods.ts';
import { Callable, callHint } from './functions.ts';
import { defined, missing, Undefined } from './markers.ts';
import { asInteger, isInteger, isNumeric } from './numbers.ts';
import { characters, hasKey, isList, isMapping, isScalar, typeName } from './protocols.ts';
import { stringMethods } from './string-methods.ts';

const fieldNames = new WeakMap<object, readonly string[]>();

export function namedTuple(names: readonly string[], items: unknown[]): unknown[] {
  fieldNames.set(items, names);
  return tuple(items);
}

/** What Python's own `getattr` finds, which leaves out a dict's keys. */
export function findAttribute(target: unknown, name: string): unknown {
  if (typeof target === 'string') return stringMethods.method(target, name);
  if (isMapping(target)) return dictMethods.method(target, name);
  if (isNumeric(target)) return numberMethods.method(target, name);
  if (target instanceof Callable && target.name === 'dict' && name === 'fromkeys') return dictMethods.method({}, name);
  if (target instanceof PythonObject) return target.attribute(name);
  if (!isList(target)) return undefined;
  if (!isTuple(target) || name === 'index' || name === 'count') return listMethods.method(target, name);
  return target[fieldNames.get(target)?.indexOf(name) ?? -1];
}

export function noAttribute(target: unknown, key: unknown): Undefined {
  const message = `object of type '${typeName(target)}' has no attribute ${pythonRepr(key)}`;
  if (target instanceof Callable) return new Undefined(() => new UndefinedFault(message, { hint: callHint(target) }));
  return missing(message, typeof key === 'string' ? key : '', () => (isMapping(target) ? Object.keys(target) : []));
}

/** As in Jinja, a method wins over a key of the same name; `getItem` has it the other way round. */
export function getAttribute(target: unknown, name: string): unknown {
  if (target instanceof Undefined) return target;
  let value = findAttribute(target, name);
  if (value === undefined && isMapping(target)) value = dictGet(target, name);
  return value === undefined ? noAttribute(target, name) : value;
}

export function getItem(target: unknown, key: unknown): unknown {
  if (target instanceof Undefined) return target;
  defined(key);
  let value: unknown;
  if (isMapping(target)) {
    if (isScalar(key) && hasKey(target, key)) value = dictGet(target, key);
  } else if (isInteger(key) && (isList(target) || typeof target === 'string')) {
    value = (isList(target) ? target : characters(target)).at(Number(key));
  }
  if (value === undefined && typeof key === 'string') value = findAttribute(target, key);
  return value === undefined ? noAttribute(target, key) : value;
}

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

/** Reads a path such as `metadata.ownerReferences.0.name`, as the `attribute` argument of a filter does. */
export function pathReader(path: unknown, fallback: unknown = null): (item: unknown) => unknown {
  if (path === null) return (item) => item;
  const keys =
    typeof path === 'string' ? path.split('.').map((key) => (/^\d+$/.test(key) ? Number(key) : key)) : [path];
  return (item) => {
    const value = keys.reduce(getItem, item);
    return fallback !== null && value instanceof Undefined ? fallback : value;
  };
}
