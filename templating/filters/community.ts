/** The filters of community.general that roles commonly use to reshape lists and dicts. */
import { pythonRepr } from '../../module_utils/python/repr.ts';
import { dictFrom, dictGet, dictSet, type Scalar } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { sortedBy } from '../python/compare.ts';
import type { Table } from '../python/functions.ts';
import { asKey, asMapping, asText, hasKey, iterate, type Mapping, toText, truthy } from '../python/protocols.ts';
import { compareVersions } from '../jinja-tests/version.ts';
import { merger } from './dicts.ts';
import { flatten } from './sequences.ts';

export const communityFilters: Table = {
  'dict_kv(value, key)': (value, key) => dictFrom([[asKey(key), value]]),
  'dict(sequence)': (pairs) =>
    dictFrom(
      iterate(pairs).map((pair): [Scalar, unknown] => {
        const items = iterate(pair);
        return items.length === 2 ? [asKey(items[0]), items[1]] : fail('each item must be a key and a value');
      }),
    ),
  'groupby_as_dict(sequence, attribute)'(items, attribute) {
    const groups: Mapping = {};
    for (const item of iterate(items)) {
      const found = dictGet(asMapping(item), asKey(attribute));
      const key = found === undefined ? fail(`Attribute not contained in element ${toText(item)}`) : asKey(found);
      if (hasKey(groups, key)) fail(`Multiple sequence entries have attribute value ${pythonRepr(key)}`);
      dictSet(groups, key, item);
    }
    return groups;
  },
  'lists_mergeby(*terms, **options)'(terms, options) {
    const merge = merger(asMapping(options));
    const index = asText(iterate(terms).at(-1));
    const merged = new Map<Scalar, Mapping>();
    for (const item of flatten(iterate(terms).slice(0, -1), 2, false).map(asMapping)) {
      if (!hasKey(item, index)) continue;
      const key = asKey(dictGet(item, index));
      merged.set(key, merge(merged.get(key) ?? {}, item));
    }
    return sortedBy([...merged.values()], (item) => dictGet(item, index), false);
  },
  'version_sort(value, reverse?)': (versions, reverse = false) =>
    iterate(versions).toSorted(
      (left, right) => (truthy(reverse) ? -1 : 1) * compareVersions(asText(left), asText(right), 'loose'),
    ),
};
