import { tuple } from '../../module_utils/python/objects.ts';
import { pythonRepr } from '../../module_utils/python/repr.ts';
import {
  dictEntries,
  dictFrom,
  dictGet,
  dictKeys,
  dictSet,
  propertyName,
  type Scalar,
} from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { readEach } from '../waiting.ts';
import { checkItemCount } from './bounds.ts';
import { equal, sortedBy } from './compare.ts';
import { Library, type Table } from './functions.ts';
import { asInteger, type Numeric } from './numbers.ts';
import { asKey, hasKey, isMapping, iterate, type Mapping, pairsOf, truthy, unpack } from './protocols.ts';

/** Methods that change their list or dict, which syntax/copying.ts must name too. One that returns nothing gives None. */
function mutating<T>(table: Table<T>): Table<T> {
  const guarded = Object.entries(table).map(([signature, body]): [string, Table<T>[string]] => [
    signature,
    function (...args) {
      if (this.copying !== 'all') fail('a method that changes a list or dict must be named in the template');
      return body.apply(this, args) ?? null;
    },
  ]);
  return Object.fromEntries(guarded);
}

/** Renders the items that are about to move, so that the list is not left half changed while one of them waits. */
function renderedFrom(list: unknown[], index: number): unknown[] {
  readEach(list, (item) => item, index < 0 ? Math.max(list.length + index, 0) : index);
  return list;
}

function splice(list: unknown[], index: number, count: number, ...added: unknown[]): unknown[] {
  return renderedFrom(list, index).splice(index, count, ...added);
}

function indexIn(list: unknown[], item: unknown, start = 0): number {
  const index = list.findIndex((member, at) => at >= start && equal(member, item));
  return index < 0 ? fail(`${pythonRepr(item)} is not in list`) : index;
}

export const listMethods = new Library<unknown[]>(() => [
  {
    'index(self, item, start?)': (self, item, start = 0) => indexIn(self, item, asInteger(start)),
    'count(self, item)': (self, item) => self.filter((member) => equal(member, item)).length,
    'copy(self)': (self) => [...self],
  },
  mutating<unknown[]>({
    'append(self, item)': (self, item) => void self.push(item),
    'insert(self, index, item)': (self, index, item) => void splice(self, asInteger(index), 0, item),
    'remove(self, item)': (self, item) => void splice(self, indexIn(self, item), 1),
    'clear(self)': (self) => void (self.length = 0),
    'reverse(self)': (self) => void renderedFrom(self, 0).reverse(),
    'sort(self, reverse?)': (self, reverse = false) =>
      void Object.assign(
        self,
        sortedBy(self, (item) => item, truthy(reverse)),
      ),
    'extend(self, items)'(self, items) {
      const added = iterate(items).slice();
      checkItemCount(self.length + added.length);
      for (const item of added) self.push(item);
    },
    'pop(self, index?)'(self, index = -1) {
      if (self.at(asInteger(index)) === undefined) fail('pop index out of range');
      return splice(self, asInteger(index), 1)[0];
    },
  }),
]);

/** The entries that `dict(source, **keywords)` would hold. */
export function entriesFrom(source: unknown, keywords: unknown): [Scalar, unknown][] {
  const pair = ([key, value]: readonly unknown[]): [Scalar, unknown] => [asKey(key), value];
  const entries = isMapping(source) ? dictEntries(source) : iterate(source ?? []).map((item) => pair(unpack(item, 2)));
  return [...entries, ...dictEntries(keywords as Mapping)];
}

function takeKey(dict: Mapping, key: Scalar): unknown {
  const value = dictGet(dict, key);
  delete dict[propertyName(key)];
  return value;
}

export const dictMethods = new Library<Mapping>(() => [
  {
    'keys(self)': dictKeys,
    'values(self)': (self) => dictEntries(self).map(([, value]) => value),
    'items(self)': pairsOf,
    'copy(self)': (self) => dictFrom(dictEntries(self)),
    'get(self, key, default?)': (self, key, fallback = null) =>
      hasKey(self, asKey(key)) ? dictGet(self, asKey(key)) : fallback,
    'fromkeys(self, keys, value?)': (_, keys, value = null) =>
      dictFrom(iterate(keys).map((key) => [asKey(key), value])),
  },
  mutating<Mapping>({
    'update(self, __source?, **keywords)'(self, source, keywords) {
      for (const [key, value] of entriesFrom(source, keywords)) dictSet(self, key, value);
    },
    'setdefault(self, key, default?)'(self, key, fallback = null) {
      if (!hasKey(self, asKey(key))) dictSet(self, asKey(key), fallback);
      return dictGet(self, asKey(key));
    },
    'pop(self, key, default?)'(self, key, fallback) {
      if (hasKey(self, asKey(key))) return takeKey(self, asKey(key));
      return fallback === undefined ? fail(`there is no key ${pythonRepr(key)} to pop`) : fallback;
    },
    'popitem(self)'(self) {
      const key = dictKeys(self).at(-1);
      return key === undefined ? fail('popitem(): dictionary is empty') : tuple([key, takeKey(self, key)]);
    },
    'clear(self)'(self) {
      for (const name of Object.keys(self)) delete self[name];
    },
  }),
]);

export const numberMethods = new Library<Numeric>(() => [
  {
    'is_integer(self)': (self) => Number.isInteger(Number(self)),
    'bit_length(self)': (self) =>
      asInteger(self)
        .toString(2)
        .replace(/^-|^0$/, '').length,
  },
]);
