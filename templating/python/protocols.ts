/** What Python asks of any value: truth, text, length, iteration and keys. */
import { limits } from '../../module_utils/limits.ts';
import { PythonObject, tuple } from '../../module_utils/python/objects.ts';
import { pythonStr, pythonType } from '../../module_utils/python/repr.ts';
import { dictKeys, Float, isDict, propertyName, type Scalar } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { readEach } from '../waiting.ts';
import { checkItemCount, checkTextLength, pastLimit } from './bounds.ts';
import { callHint } from './functions.ts';
import { defined, NOTHING } from './markers.ts';

/** A dict while a template runs, when it may hold markers, functions and dates. */
export type Mapping = Record<string, unknown>;

export const isMapping: (value: unknown) => value is Mapping = isDict;
export const isList: (value: unknown) => value is unknown[] = Array.isArray;

export function typeName(value: unknown): string {
  return pythonType(defined(value));
}

export function truthy(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return Boolean(value) || Number.isNaN(value);
  if (isList(value)) return value.length > 0;
  if (!(value instanceof PythonObject) && isMapping(value)) return Object.keys(value).length > 0;
  return defined(value) !== NOTHING && ((value as object).valueOf() as unknown) !== 0;
}

/** Refuses a value that holds itself, or that shares its parts so often that writing it out would never end. */
export function checkSize(root: unknown): void {
  let items = 0;
  let characters = 0;
  const visit = (value: unknown, depth: number): void => {
    if (typeof value === 'string') characters += value.length;
    if (!isList(value) && !isMapping(value)) return;
    if (depth > limits.nesting) pastLimit('The nesting of a value', limits.nesting);
    const children = isList(value) ? value : readEach(Object.keys(value), (name) => value[name]);
    items += children.length;
    checkItemCount(items);
    readEach(children, (child) => visit(child, depth + 1));
  };
  visit(root, 0);
  checkTextLength(characters);
}

/** `str(value)`. */
export function toText(value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'object') checkSize(value);
  return pythonStr(value);
}

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : fail(`expected a string, not '${typeName(value)}'`);
}

export function asMapping(value: unknown): Mapping {
  return isMapping(value) ? value : fail(`expected a dictionary, not '${typeName(value)}'`);
}

/** Text that can be indexed and sliced by code point. */
export function characters(text: string): string | string[] {
  return /[\ud800-\udfff]/.test(text) ? Array.from(text) : text;
}

export function lengthOf(value: unknown): number {
  if (typeof value === 'string') return characters(value).length;
  if (isList(value)) return value.length;
  if (isMapping(value)) return Object.keys(value).length;
  return value === NOTHING ? 0 : fail(`object of type '${typeName(value)}' has no len()`, callHint(value));
}

export function isIterable(value: unknown): boolean {
  return typeof value === 'string' || isList(value) || isMapping(value);
}

/** The items that a `for` would see. A list is not copied. */
export function iterate(value: unknown): readonly unknown[] {
  if (isList(value)) return value;
  if (isMapping(value)) return dictKeys(value);
  if (typeof value !== 'string')
    return value === NOTHING ? [] : fail(`'${typeName(value)}' object is not iterable`, callHint(value));
  checkItemCount(value.length);
  return Array.from(value);
}

export function pairsOf(dict: Mapping): unknown[][] {
  return readEach(dictKeys(dict), (key) => tuple([key, dict[propertyName(key)]]));
}

export function isScalar(value: unknown): value is Scalar {
  return typeof value !== 'object' || value === null || value instanceof Float;
}

export function asKey(value: unknown): Scalar {
  return isScalar(value) ? value : fail(`unhashable type: '${typeName(value)}'`);
}

/** Tells `1` from `'1'`, which share a property. */
export function hasKey(dict: Mapping, key: Scalar): boolean {
  const name = propertyName(key);
  if (!Object.hasOwn(dict, name)) return false;
  if (typeof key === 'string' && !/^(?:-?\d+|true|false|null)$/.test(key)) return true;
  return dictKeys(dict).includes(name) === (typeof key === 'string');
}

export function unpack(value: unknown, count: number): readonly unknown[] {
  const items = iterate(value);
  if (items.length === count) return items;
  return fail(
    `${items.length < count ? 'not enough' : 'too many'} values to unpack (expected ${count}, got ${items.length})`,
  );
}
