import { limits } from '../../module_utils/limits.ts';
import { isTuple, PythonObject, tuple } from '../../module_utils/python/objects.ts';
import { dictEntries, dictFrom, propertyName, type Value } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { checkItemCount, pastLimit } from '../python/bounds.ts';
import { DateTime, TimeDelta } from '../python/datetime.ts';
import { callHint } from '../python/functions.ts';
import { defined, NOTHING, OMIT } from '../python/markers.ts';
import { isList, isMapping } from '../python/protocols.ts';
import { readEach } from '../waiting.ts';

// More than a template may write, since a value may be a large result that is only passed on.
const MOST_CHARACTERS = 4 * limits.templateOutputLength;

type Convert = (object: PythonObject) => unknown;

const ranges = new WeakSet<object>();

/** Marks the list that `range()` gave, which a template may use and may not have as its value. */
export function asRange(items: number[]): number[] {
  ranges.add(items);
  return items;
}

/** What a filter gives is a list, even if it only passes a range on. */
export function withoutRange(value: unknown): unknown {
  return isList(value) && ranges.has(value) ? [...value] : value;
}

function finalizeWith(root: unknown, convert: Convert, refused?: 'range' | 'omit', keepTuples = false): unknown {
  let count = 0;
  let characters = 0;

  function visit(value: unknown, depth: number): unknown {
    if (typeof value === 'string') characters += value.length;
    if (characters > MOST_CHARACTERS) pastLimit('The length of the text in a value', MOST_CHARACTERS);
    if (value === OMIT && refused === 'omit') fail('omit cannot be written as YAML or JSON');
    if (typeof value !== 'object' || value === null || value === OMIT) return value;
    if (refused === 'range' && ranges.has(value))
      fail("Type 'range' is unsupported for variable storage", 'Add | list.');
    if (value instanceof PythonObject) return value === NOTHING ? '' : convert(defined(value));
    if (!isList(value) && !isMapping(value)) return value;
    if (depth > limits.nesting) pastLimit('The nesting of a value, which may hold itself,', limits.nesting);
    const names = isList(value) ? undefined : Object.keys(value);
    count += (names ?? (value as unknown[])).length;
    checkItemCount(count);
    let changed = isTuple(value) && !keepTuples;
    const visitItem = (item: unknown): unknown => {
      const final = visit(item, depth + 1);
      changed ||= final === OMIT || !Object.is(final, item);
      return final;
    };
    const items = isList(value) ? readEach(value, visitItem) : readEach(names ?? [], (name) => visitItem(value[name]));
    // Most data is final already, and a large result is better shared than copied.
    if (!changed) return value;
    if (isList(value)) {
      const kept = items.filter((item) => item !== OMIT);
      return keepTuples && isTuple(value) ? tuple(kept) : kept;
    }
    const byName = dictFrom(Object.keys(value).map((name, index) => [name, items[index]]));
    const entries = dictEntries(value).map(([key]) => [key, byName[propertyName(key)]] as const);
    return dictFrom(entries.filter(([, item]) => item !== OMIT));
  }

  return visit(root, 0);
}

function refuse(object: PythonObject): never {
  return fail(`Type '${object.typeName}' is unsupported for variable storage`, callHint(object));
}

function keepDates(object: PythonObject): PythonObject {
  return object instanceof DateTime || object instanceof TimeDelta ? object : refuse(object);
}

function datesAsText(object: PythonObject): string {
  return object instanceof DateTime ? object.isoformat() : keepDates(object).str();
}

/** Renders what is still lazy, drops what is omitted, and fails on what is undefined. Dates are kept. */
export function finalize(value: unknown): unknown {
  return finalizeWith(value, keepDates, 'range');
}

/** As `finalize`, with dates as text. Gives `undefined` for `omit` itself. */
export function toValue(value: unknown): Value | undefined {
  const final = finalizeWith(value, datesAsText, 'range');
  return final === OMIT ? undefined : (final as Value);
}

/** As `toValue`, for what a filter or lookup is given. */
export function toData(value: unknown): Value {
  const data = finalizeWith(value, datesAsText);
  return data === OMIT ? fail('omit cannot be used here') : (data as Value);
}

/** As `finalize`, for a plugin that runs elsewhere. Tuples are kept too. */
export function toExternal(value: unknown): unknown {
  return value === OMIT ? undefined : finalizeWith(value, keepDates, undefined, true);
}

/** As `toData`, for what is about to become YAML or JSON. */
export function toSerializable(value: unknown): Value {
  return finalizeWith(value, datesAsText, 'omit') as Value;
}

/** As `finalizeForText`, under the older rules, where tuples are written as such and a range is a list. */
export function finalizeAsWritten(value: unknown): unknown {
  return finalizeWith(withoutRange(value), (object) => object, undefined, true);
}

/** As `finalize`, for a value that is about to become text. */
export function finalizeForText(value: unknown): unknown {
  return finalizeWith(value, (object) => object);
}
