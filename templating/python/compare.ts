import { isTuple, PythonObject } from '../../module_utils/python/objects.ts';
import { compareText } from '../../module_utils/python/order.ts';
import { dictGet, dictKeys } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import type { Comparison } from '../syntax/ast.ts';
import { readEach } from '../waiting.ts';
import { DateTime, TimeDelta } from './datetime.ts';
import { defined } from './markers.ts';
import { isNumeric, type Numeric } from './numbers.ts';
import { asKey, hasKey, isList, isMapping, iterate, typeName } from './protocols.ts';

function compareNumbers(left: Numeric, right: Numeric): number {
  const [first, second] = [left, right].map((value) => (typeof value === 'bigint' ? value : Number(value))) as [
    number,
    number,
  ];
  return first < second ? -1 : first > second ? 1 : first >= second ? 0 : Number.NaN;
}

export function equal(left: unknown, right: unknown): boolean {
  defined(left);
  defined(right);
  if (left === right) return true;
  if (typeof left === 'string' || typeof right === 'string') return false;
  if (isNumeric(left)) return isNumeric(right) && compareNumbers(left, right) === 0;
  if (isList(left)) {
    const alike = isList(right) && left.length === right.length && isTuple(left) === isTuple(right);
    return alike && left.every((item, index) => equal(item, right[index]));
  }
  if (left instanceof PythonObject) {
    return right instanceof PythonObject && left.typeName === right.typeName && left.valueOf() === right.valueOf();
  }
  if (!isMapping(left) || !isMapping(right)) return false;
  const keys = dictKeys(left);
  if (keys.length !== Object.keys(right).length) return false;
  return keys.every((key) => hasKey(right, key) && equal(dictGet(left, key), dictGet(right, key)));
}

/** Negative, zero or positive; NaN when a float has no order. */
export function order(left: unknown, right: unknown, operator = '<'): number {
  if (typeof left === 'string' && typeof right === 'string') return compareText(left, right);
  if (isNumeric(left) && isNumeric(right)) return compareNumbers(left, right);
  if (isList(left) && isList(right) && isTuple(left) === isTuple(right)) {
    const index = left.findIndex((item, at) => at < right.length && !equal(item, right[at]));
    return index < 0 ? left.length - right.length : order(left[index], right[index], operator);
  }
  if (left instanceof DateTime && right instanceof DateTime) return left.since(right).microseconds;
  if (left instanceof TimeDelta && right instanceof TimeDelta) return left.microseconds - right.microseconds;
  return fail(`'${operator}' not supported between instances of '${typeName(left)}' and '${typeName(right)}'`);
}

export function contains(container: unknown, item: unknown): boolean {
  if (isMapping(container)) return hasKey(container, asKey(item));
  if (typeof container !== 'string') return iterate(container).some((member) => equal(member, item));
  if (typeof item === 'string') return container.includes(item);
  return fail(`'in <string>' requires string as left operand, not ${typeName(item)}`);
}

export const comparisons: Readonly<Record<Comparison, (left: unknown, right: unknown) => boolean>> = {
  '==': equal,
  '!=': (left, right) => !equal(left, right),
  '<': (left, right) => order(left, right, '<') < 0,
  '<=': (left, right) => order(left, right, '<=') <= 0,
  '>': (left, right) => order(left, right, '>') > 0,
  '>=': (left, right) => order(left, right, '>=') >= 0,
  in: (left, right) => contains(right, left),
  'not in': (left, right) => !contains(right, left),
};

/** Text that is the same for equal values, so that a set of any values needs no search. */
export function identity(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (isNumeric(value)) return String(typeof value === 'bigint' ? value : Number(value));
  if (isList(value)) return `${isTuple(value) ? '(' : '['}${value.map(identity).join()}]`;
  if (!isMapping(value)) return value instanceof PythonObject ? value.repr() : 'None';
  return `{${dictKeys(value)
    .map((key) => `${identity(key)}:${identity(dictGet(value, key))}`)
    .sort()
    .join()}}`;
}

export function sortedBy<T>(items: readonly T[], key: (item: T) => unknown, reverse: boolean): T[] {
  const direction = reverse ? -1 : 1;
  return readEach(items, (item) => ({ item, key: key(item) }))
    .sort((left, right) => direction * order(left.key, right.key))
    .map(({ item }) => item);
}
