import { fail } from '../errors.ts';
import { pathReader } from '../python/access.ts';
import { checkItemCount, joinText } from '../python/bounds.ts';
import { equal, identity, order, sortedBy } from '../python/compare.ts';
import type { Table } from '../python/functions.ts';
import { combineIntegers, type SetOperation } from '../python/integer-set.ts';
import { missing } from '../python/markers.ts';
import { namedTuple } from '../python/named-tuples.ts';
import { asInteger, isNumeric, sum } from '../python/numbers.ts';
import { operate } from '../python/operators.ts';
import { asMapping, asText, checkSize, isList, iterate, lengthOf, toText, truthy } from '../python/protocols.ts';
import { reverseText } from '../python/strings.ts';
import { after, filterInOrder, mapInOrder, readEach } from '../waiting.ts';

export function foldCase(value: unknown, caseSensitive: unknown): unknown {
  return typeof value === 'string' && !truthy(caseSensitive) ? value.toLowerCase() : value;
}

function keyReader(attribute: unknown, caseSensitive: unknown, fallback?: unknown): (item: unknown) => unknown {
  const read = pathReader(attribute, fallback);
  return (item) => foldCase(read(item), caseSensitive);
}

/** `select` and its kin, and `map`, take None as an empty list. */
function itemsOf(value: unknown): readonly unknown[] {
  return truthy(value) ? iterate(value) : [];
}

function selector(keep: boolean, byAttribute: boolean): Table[string] {
  return function (items, given, keywords) {
    const args = [...iterate(given)];
    const read = pathReader(byAttribute ? (args.shift() ?? fail('Missing parameter for attribute name')) : null);
    const test = args.shift();
    const options = truthy(keywords) ? asMapping(keywords) : undefined;
    const passes = (value: unknown): unknown =>
      test === undefined
        ? value
        : this.evaluation.evaluator.applyPlugin('test', asText(test), this, [value, ...args], options);
    return filterInOrder(itemsOf(items), (item) => after(passes(read(item)), (result) => truthy(result) === keep));
  };
}

function extreme(direction: number): Table[string] {
  return (items, caseSensitive = false, attribute = null) => {
    const key = keyReader(attribute, caseSensitive);
    if (iterate(items).length === 0) return missing('No aggregated item, sequence was empty.');
    return iterate(items).reduce((best, item) => (order(key(item), key(best)) * direction > 0 ? item : best));
  };
}

function distinct(items: readonly unknown[], key = (item: unknown): unknown => item): unknown[] {
  checkSize(items);
  const seen = new Set<string>();
  return items.filter((item) => seen.size < seen.add(identity(key(item))).size);
}

function among(items: unknown, others: unknown, wanted: boolean): unknown[] {
  checkSize(others);
  const known = new Set(iterate(others).map(identity));
  return distinct(iterate(items)).filter((item) => known.has(identity(item)) === wanted);
}

/** Python's order is fixed only for integers. Anything else keeps the order in which it was given. */
function setFilter(operation: SetOperation, inOrder: (left: unknown, right: unknown) => unknown[]): Table[string] {
  return (left, right) => {
    const lists = [iterate(left), iterate(right)];
    const integers = lists.every((list) => list.every(Number.isInteger));
    return integers ? combineIntegers(operation, ...(lists as [number[], number[]])) : inOrder(left, right);
  };
}

export function flatten(items: readonly unknown[], levels: number, skipNulls: boolean): unknown[] {
  return items.flatMap((item) => {
    if (skipNulls && (item === null || item === 'None' || item === 'null')) return [];
    return isList(item) && levels >= 1 ? flatten(item, levels - 1, skipNulls) : [item];
  });
}

export const sequenceFilters: Table = {
  'length|count(value)': lengthOf,
  'first(seq)': (items) =>
    iterate(items).length > 0 ? iterate(items)[0] : missing('No first item, sequence was empty.'),
  'last(seq)': (items) =>
    iterate(items).length > 0 ? iterate(items).at(-1) : missing('No last item, sequence was empty.'),
  'reverse(value)': (items) => (typeof items === 'string' ? reverseText(items) : iterate(items).toReversed()),
  'join(value, d?, attribute?)': (items, separator = '', attribute = null) =>
    joinText(readEach(iterate(items), pathReader(attribute)).map(toText), toText(separator)),
  'sum(iterable, attribute?, start?)'(items, attribute = null, start = 0) {
    if (typeof start === 'string') fail("sum() can't sum strings; use join");
    const terms = [start, ...readEach(iterate(items), pathReader(attribute))];
    return terms.every(isNumeric) ? sum(terms) : terms.reduce((total, item) => operate('+', total, item));
  },
  'min(value, case_sensitive?, attribute?)': extreme(-1),
  'max(value, case_sensitive?, attribute?)': extreme(1),
  'sort(value, reverse?, case_sensitive?, attribute?)'(
    items,
    reverse = false,
    caseSensitive = false,
    attribute = null,
  ) {
    const keys = (typeof attribute === 'string' ? attribute.split(',') : [attribute]).map((path) =>
      keyReader(path, caseSensitive),
    );
    return sortedBy(iterate(items), (item) => keys.map((key) => key(item)), truthy(reverse));
  },
  'groupby(value, attribute, default?, case_sensitive?)'(items, attribute, fallback = null, caseSensitive = false) {
    const key = keyReader(attribute, caseSensitive, fallback);
    const groups: unknown[][] = [];
    for (const item of sortedBy(iterate(items), key, false)) {
      const last = groups.at(-1);
      if (last && equal(key(last[0]), key(item))) last.push(item);
      else groups.push([item]);
    }
    return groups.map((group) => namedTuple(['grouper', 'list'], [pathReader(attribute, fallback)(group[0]), group]));
  },
  'map(__value, *args, **keywords)'(items, given, keywords) {
    // Copied like a variable, so that to_yaml sees every item share these, as it does under Ansible.
    if (!truthy(items)) return [];
    const [name, ...args] = this.own(given) as unknown[];
    if (name !== undefined) {
      const options = truthy(keywords) ? asMapping(keywords) : undefined;
      return mapInOrder(itemsOf(items), (item) =>
        this.evaluation.evaluator.applyPlugin('filter', asText(name), this, [item, ...args], options),
      );
    }
    const { attribute = fail('map requires a filter argument'), default: fallback, ...others } = asMapping(keywords);
    if (truthy(others)) fail(`Unexpected keyword argument '${Object.keys(others)[0]}'`);
    return readEach(itemsOf(items), pathReader(attribute, fallback));
  },
  'select(__value, *args, **keywords)': selector(true, false),
  'reject(__value, *args, **keywords)': selector(false, false),
  'selectattr(__value, *args, **keywords)': selector(true, true),
  'rejectattr(__value, *args, **keywords)': selector(false, true),
  'unique(a, case_sensitive?, attribute?)': (items, caseSensitive = false, attribute = null) =>
    distinct(iterate(items), keyReader(attribute, caseSensitive)),
  'union(a, b)': setFilter('union', (left, right) => distinct([...iterate(left), ...iterate(right)])),
  'intersect(a, b)': setFilter('intersect', (left, right) => among(left, right, true)),
  'difference(a, b)': setFilter('difference', (left, right) => among(left, right, false)),
  'symmetric_difference(a, b)': setFilter('symmetric_difference', (left, right) => [
    ...among(left, right, false),
    ...among(right, left, false),
  ]),
  'flatten(mylist, levels?, skip_nulls?)'(items, levels = null, skipNulls = true) {
    checkSize(items);
    return flatten(iterate(items), levels === null ? Infinity : Number(toText(levels)), truthy(skipNulls));
  },
  'batch(value, linecount, fill_with?)'(given, count, filler = null) {
    const items = iterate(given);
    const size = asInteger(count) > 0 ? asInteger(count) : fail('the size of a batch must be positive');
    checkItemCount(size);
    return Array.from({ length: Math.ceil(items.length / size) }, (_, index) => {
      const batch = items.slice(index * size, (index + 1) * size);
      return filler === null ? batch : batch.concat(Array.from({ length: size - batch.length }, () => filler));
    });
  },
  'slice(value, slices, fill_with?)'(given, count, filler = null) {
    const items = iterate(given);
    const length = asInteger(count) || fail('division by zero');
    checkItemCount(length);
    const [size, longer] = [Math.floor(items.length / length), items.length % length];
    const start = (index: number): number => index * size + Math.min(index, longer);
    return Array.from({ length }, (_, index) => [
      ...items.slice(start(index), start(index + 1)),
      ...(filler !== null && index >= longer ? [filler] : []),
    ]);
  },
};
