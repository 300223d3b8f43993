import { tuple } from '../../module_utils/python/objects.ts';
import { fail } from '../errors.ts';
import { checkItemCount } from '../python/bounds.ts';
import type { Table } from '../python/functions.ts';
import { asInteger } from '../python/numbers.ts';
import { asMapping, iterate, truthy } from '../python/protocols.ts';

// A tuple costs about as much memory as this many items.
const TUPLE_WEIGHT = 5;

export function product<T>(lists: readonly (readonly T[])[]): T[][] {
  if (lists.some((list) => list.length === 0)) return [];
  checkItemCount(lists.reduce((count, list) => count * list.length, lists.length + TUPLE_WEIGHT));
  return lists.reduce<T[][]>((rows, list) => rows.flatMap((row) => list.map((item) => [...row, item])), [[]]);
}

export function zip<T>(lists: readonly (readonly T[])[], length: number, filler: T): T[][] {
  return Array.from({ length }, (_, index) => lists.map((list) => (index < list.length ? (list[index] as T) : filler)));
}

function arrangements(items: readonly unknown[], size: number, ordered: boolean): unknown[][] {
  if (size < 0) fail('r must be non-negative');
  if (size > items.length) return [];
  let count = 1;
  for (let taken = 0; taken < (ordered ? size : Math.min(size, items.length - size)); taken++) {
    count *= (items.length - taken) / (ordered ? 1 : taken + 1);
  }
  checkItemCount(count * (size + TUPLE_WEIGHT));
  const rows: unknown[][] = [];
  const extend = (chosen: readonly number[]): void => {
    if (chosen.length === size) {
      rows.push(tuple(chosen.map((index) => items[index])));
      return;
    }
    const end = ordered ? items.length : items.length - (size - chosen.length) + 1;
    for (let index = ordered ? 0 : (chosen.at(-1) ?? -1) + 1; index < end; index++) {
      if (!chosen.includes(index)) extend([...chosen, index]);
    }
  };
  extend([]);
  return rows;
}

function onlyOption(keywords: unknown, name: string, fallback: unknown): unknown {
  const { [name]: value = fallback, ...others } = asMapping(keywords);
  return truthy(others) ? fail(`it has no option '${Object.keys(others)[0]}'`) : value;
}

export const combinatoricFilters: Table = {
  'zip(*lists, **options)'(given, options) {
    const lists = iterate(given).map(iterate);
    const lengths = lists.map((list) => list.length);
    if (truthy(onlyOption(options, 'strict', false)) && new Set(lengths).size > 1) fail('the lists differ in length');
    return zip(lists, Math.min(...lengths), null).map(tuple);
  },
  'zip_longest(*lists, **options)'(given, options) {
    const lists = iterate(given).map(iterate);
    return zip(lists, Math.max(...lists.map((list) => list.length)), onlyOption(options, 'fillvalue', null)).map(tuple);
  },
  'product(*lists, **options)'(given, options) {
    const length = asInteger(onlyOption(options, 'repeat', 1));
    checkItemCount(length * length);
    return product(Array.from({ length }, () => iterate(given).map(iterate)).flat()).map(tuple);
  },
  'permutations(iterable, r?)': (items, size) =>
    arrangements(iterate(items), asInteger(size ?? iterate(items).length), true),
  'combinations(iterable, r)': (items, size) => arrangements(iterate(items), asInteger(size), false),
};
