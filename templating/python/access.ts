/** `a.b` and `a[b]`. Only own keys and listed methods are reached, never a JavaScript property. */
import { isTuple, PythonObject } from '../../module_utils/python/objects.ts';
import { pythonRepr } from '../../module_utils/python/repr.ts';
import { dictGet } from '../../module_utils/values.ts';
import { UndefinedFault } from '../errors.ts';
import { dictMethods, listMethods, numberMethods } from './collection-methods.ts';
import { braceFormat } from './format.ts';
import { Callable, callHint, Library } from './functions.ts';
import { defined, missing, Undefined } from './markers.ts';
import { tupleField } from './named-tuples.ts';
import { isInteger, isNumeric } from './numbers.ts';
import { asMapping, characters, hasKey, isList, isMapping, isScalar, iterate, typeName } from './protocols.ts';
import { stringMethods } from './string-methods.ts';

/** These two are here since a field such as `{0.name}` reads attributes and items. */
const formatMethods = new Library<string>(() => [
  {
    'format(__self, *args, **keywords)': (text, args, keywords) =>
      braceFormat(text, iterate(args), asMapping(keywords), { getAttribute, getItem }),
    'format_map(self, mapping)': (text, mapping) =>
      braceFormat(text, [], asMapping(mapping), { getAttribute, getItem }),
  },
]);

/** What Python's own `getattr` finds, which leaves out a dict's keys. */
export function findAttribute(target: unknown, name: string): unknown {
  if (typeof target === 'string') return stringMethods.method(target, name) ?? formatMethods.method(target, name);
  if (isMapping(target)) return dictMethods.method(target, name);
  if (isNumeric(target)) return numberMethods.method(target, name);
  if (target instanceof Callable && target.name === 'dict' && name === 'fromkeys') return dictMethods.method({}, name);
  if (target instanceof PythonObject) return target.attribute(name);
  if (!isList(target)) return undefined;
  if (!isTuple(target) || name === 'index' || name === 'count') return listMethods.method(target, name);
  return tupleField(target, name);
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
