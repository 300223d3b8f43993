import { configHash } from '../../module_utils/config-hash.ts';
import { tuple } from '../../module_utils/python/objects.ts';
import { pythonRepr } from '../../module_utils/python/repr.ts';
import { type Dict, dictEntries, dictFrom, dictGet, dictSet, type Scalar } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { asUndefined } from '../python/markers.ts';
import { getItem, pathReader } from '../python/access.ts';
import { contains, equal, sortedBy } from '../python/compare.ts';
import type { Table } from '../python/functions.ts';
import { defined } from '../python/markers.ts';
import {
  asKey,
  asMapping,
  asText,
  checkSize,
  hasKey,
  isList,
  isMapping,
  iterate,
  type Mapping,
  pairsOf,
  toText,
  truthy,
  typeName,
} from '../python/protocols.ts';
import { toData } from '../runtime/finalize.ts';
import { flatten, foldCase } from './sequences.ts';

type MergeLists = (older: unknown[], newer: unknown[]) => unknown[];

const without: MergeLists = (older, newer) => older.filter((item) => !contains(newer, item));
const LIST_MERGES = new Map<unknown, MergeLists>([
  ['replace', (_, newer) => newer],
  ['keep', (older) => older],
  ['append', (older, newer) => [...older, ...newer]],
  ['prepend', (older, newer) => [...newer, ...older]],
  ['append_rp', (older, newer) => [...without(older, newer), ...newer]],
  ['prepend_rp', (older, newer) => [...newer, ...without(older, newer)]],
]);

/** An undefined item is no error until it is used. */
function surelyEqual(left: Mapping, right: Mapping): boolean {
  try {
    return equal(left, right);
  } catch (error) {
    if (asUndefined(error)) return false;
    throw error;
  }
}

function merge(older: Mapping, newer: Mapping, recursive: boolean, mergeLists: MergeLists): Mapping {
  // Equal dicts are not merged, which shows in the order of keys and in lists that would be appended.
  if (surelyEqual(older, newer)) return dictFrom(dictEntries(newer));
  const merged = dictFrom(dictEntries(older));
  for (const [key, value] of dictEntries(newer)) {
    const old = dictGet(merged, key);
    if (recursive && isMapping(old) && isMapping(value)) dictSet(merged, key, merge(old, value, recursive, mergeLists));
    else dictSet(merged, key, isList(old) && isList(value) ? mergeLists(old, value) : value);
  }
  return merged;
}

/** Merges two dicts by the options of `combine`. */
export function merger(options: Mapping): (older: Mapping, newer: Mapping) => Mapping {
  const { recursive = false, list_merge: listMerge = 'replace', ...others } = options;
  if (truthy(others)) fail("'recursive' and 'list_merge' are the only valid keyword arguments");
  const mergeLists =
    LIST_MERGES.get(listMerge) ?? fail(`'list_merge' must be one of ${toText([...LIST_MERGES.keys()])}`);
  return (older, newer) => merge(older, newer, truthy(recursive), mergeLists);
}

function valuesOf(collection: unknown): readonly unknown[] {
  if (isMapping(collection)) return dictEntries(collection).map(([, value]) => value);
  return isList(collection)
    ? collection
    : fail(`expected a list or a dictionary of dictionaries, not '${typeName(collection)}'`);
}

/** The list under a path of keys, or `undefined` when a key is missing and may be. */
export function sublist(item: unknown, path: readonly string[], skipMissing: boolean): unknown[] | undefined {
  let value = item;
  for (const key of path) {
    value = dictGet(
      isMapping(value) ? value : fail(`the key '${key}' should be in a dictionary, not in '${typeName(value)}'`),
      key,
    );
    if (value === undefined) return skipMissing ? undefined : fail(`could not find '${key}' key in iterated item`);
  }
  return isList(value) ? value : fail(`the key '${path.at(-1)}' should point to a list, not to '${typeName(value)}'`);
}

export const dictFilters: Table = {
  'items(value)': (dict) => pairsOf(asMapping(dict)),
  'dictsort(value, case_sensitive?, by?, reverse?)'(dict, caseSensitive = false, by = 'key', reverse = false) {
    if (by !== 'key' && by !== 'value') fail('You can only sort by either "key" or "value"');
    return sortedBy(
      pairsOf(asMapping(dict)),
      (pair) => foldCase(pair[by === 'key' ? 0 : 1], caseSensitive),
      truthy(reverse),
    );
  },
  'dict2items(mydict, key_name?, value_name?)'(dict, keyName = 'key', valueName = 'value') {
    if (!isMapping(dict)) return fail(`dict2items requires a dictionary, got '${typeName(dict)}' instead.`);
    return dictEntries(dict).map(([key, value]) =>
      dictFrom([
        [asKey(keyName), key],
        [asKey(valueName), value],
      ]),
    );
  },
  'items2dict(mylist, key_name?, value_name?)'(items, keyName = 'key', valueName = 'value') {
    if (!isList(items)) return fail(`items2dict requires a list, got '${typeName(items)}' instead.`);
    return dictFrom(
      items.map((item): [Scalar, unknown] => {
        const [key, value] = [keyName, valueName].map((name) => dictGet(asMapping(item), asKey(name)));
        if (key !== undefined && value !== undefined) return [asKey(key), value];
        return fail(
          `items2dict requires each dictionary in the list to contain the keys ${pythonRepr(keyName)} and ${pythonRepr(valueName)}`,
        );
      }),
    );
  },
  'combine(*terms, **options)'(terms, options) {
    const mergeTwo = merger(asMapping(options));
    const dicts = flatten(iterate(terms), 1, true);
    if (truthy(asMapping(options).recursive ?? false)) checkSize(dicts);
    if (dicts.length === 1) return dicts[0];
    return dicts.map(asMapping).reduceRight((newer, older) => mergeTwo(older, newer), {});
  },
  'extract(item, container, morekeys?)': (key, container, more = null) =>
    [key, ...(more === null ? [] : isList(more) ? more : [more])].reduce(getItem, container),
  'subelements(obj, subelements, skip_missing?)'(collection, path, skipMissing = false) {
    const keys = isList(path) ? path.map(asText) : asText(path).split('.');
    return valuesOf(collection).flatMap((item) =>
      (sublist(item, keys, truthy(skipMissing)) ?? []).map((inner) => tuple([item, inner])),
    );
  },
  'rekey_on_member(data, key, duplicates?)'(collection, member, duplicates = 'error') {
    if (duplicates !== 'error' && duplicates !== 'overwrite') fail("duplicates must be 'error' or 'overwrite'");
    const rekeyed: Mapping = {};
    for (const item of valuesOf(collection)) {
      const found = dictGet(asMapping(item), asKey(member));
      const key = found === undefined ? fail(`Key ${pythonRepr(member)} was not found`) : asKey(found);
      if (duplicates === 'error' && hasKey(rekeyed, key))
        fail(`Key ${pythonRepr(key)} is not unique, cannot convert to dict`);
      dictSet(rekeyed, key, item);
    }
    return rekeyed;
  },
  'k8s_config_resource_name(resource)': (resource) =>
    `${toText(defined(pathReader('metadata.name')(resource)))}-${configHash(toData(asMapping(resource)) as Dict)}`,
};
