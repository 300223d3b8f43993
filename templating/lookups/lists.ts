/** The lookups that only rearrange their terms, best known in their `with_` forms. */
import { limits } from '../../module_utils/limits.ts';
import { toBoolean } from '../../module_utils/spec/convert.ts';
import { type Dict, dictEntries, dictFrom, dictGet, isDict, type Value } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { product, zip } from '../filters/combinatorics.ts';
import { sublist } from '../filters/dicts.ts';
import { flatten } from '../filters/sequences.ts';
import { pastLimit } from '../python/bounds.ts';
import { percentFormat } from '../python/format.ts';
import { defined } from '../python/markers.ts';
import { parseInteger } from '../python/numbers.ts';
import { asKey, asMapping, asText, isScalar, iterate, toText, truthy, typeName } from '../python/protocols.ts';
import { choose, generator } from '../python/random.ts';
import type { Scope } from '../runtime/scope.ts';
import { after, mapInOrder } from '../waiting.ts';
import { type BuiltinLookup, readOptions, splitTerm } from './options.ts';

function plain(rearrange: (terms: Value[], scope: Scope) => Value[]): BuiltinLookup {
  return (terms, given, context) => {
    readOptions(given, {}, context);
    return rearrange(terms, context.scope);
  };
}

function asLists(terms: Value[], { older }: Scope): Value[][] {
  if (terms.length === 0) fail('it needs at least one list');
  return terms.map((term) => (older && isScalar(term) ? [term] : ([...iterate(term)] as Value[])));
}

export const list = plain((terms) => terms);
export const items = plain((terms) => terms.flat());
export const flattened = plain((terms) => flatten(terms, Number.POSITIVE_INFINITY, true) as Value[]);
export const indexedItems = plain((terms) => terms.flat().map((item, index) => [index, item]));
export const nested = plain((terms, scope) => product(asLists(terms, scope)).map((row) => row.flat(2)));
export const randomChoice = plain((terms) => (terms.length === 0 ? [] : [choose(generator(), terms)]));

export const together = plain((terms, scope) => {
  const lists = asLists(terms, scope);
  return zip(lists, Math.max(...lists.map((one) => one.length)), null).map((row) => row.flat());
});

export const dict = plain((terms) =>
  terms.flatMap((term) => {
    if (!isDict(term)) return fail(`with_dict expects a dict, not '${typeName(term)}'`);
    return dictEntries(term).map(([key, value]) => ({ key, value }));
  }),
);

/** A parent comes without the list that it is paired with. */
function without(parent: Dict, [name, ...deeper]: readonly string[]): Dict {
  const kept = dictEntries(parent).filter(([key]) => key !== name || deeper.length > 0);
  return dictFrom(kept.map(([key, value]) => [key, key === name && isDict(value) ? without(value, deeper) : value]));
}

function leadsThroughDicts(value: Value | undefined, [key = '', ...deeper]: readonly string[]): boolean {
  return isDict(value) && (deeper.length === 0 || leadsThroughDicts(dictGet(value, key), deeper));
}

export const subelements = plain(([collection, path, flags = {}, ...extra]) => {
  if (
    typeof collection !== 'object' ||
    collection === null ||
    typeof path !== 'string' ||
    !isDict(flags) ||
    extra.length > 0
  ) {
    return fail('it expects a list or dict, then the key of the sublist, then optionally a dict of flags');
  }
  if (isDict(collection) && truthy(collection.skipped ?? false)) return [];
  const skipMissing = toBoolean(flags.skip_missing ?? false);
  return (Object.values(collection) as Value[]).flatMap((item) => {
    if (truthy(asMapping(item).skipped ?? false)) return [];
    if (skipMissing && !leadsThroughDicts(item, path.split('.'))) return [];
    const inner = (sublist(item, path.split('.'), skipMissing) ?? []) as Value[];
    const parent = without(item as Dict, path.split('.'));
    return inner.map((child) => [parent, child]);
  });
});

function sequenceOptions(term: string): Dict {
  const short = /^(?:(\w+)-)?(\w+)(?:\/(-?\w+))?(?::(.+))?$/.exec(term);
  if (!short) {
    const { subject, options } = splitTerm(term, ['\\w+']);
    return subject === '' ? options : fail(`can't parse the sequence '${term}'`);
  }
  const named = Object.entries({ start: short[1], end: short[2], stride: short[3], format: short[4] });
  return Object.fromEntries(named.filter(([, value]) => value !== undefined)) as Dict;
}

function sequenceOf(given: Dict): string[] {
  const options = readOptions(given, { start: '1', end: '', count: '', stride: '1', format: '%d' });
  const number = (name: keyof typeof options): number =>
    Number(parseInteger(options[name], 0) ?? fail(`can't parse ${name}=${options[name]} as an integer`));
  if ((options.end === '') === (options.count === '')) fail('it needs either count or end');
  const [start, stride] = [number('start'), number('stride')];
  if (options.end !== '' && (number('end') - start) * stride < 0) {
    fail(stride > 0 ? 'to count backwards make stride negative' : "to count forward don't make stride negative");
  }
  const length =
    stride === 0 ? 0 : options.end === '' ? number('count') : Math.floor((number('end') - start) / stride) + 1;
  if (length < 0) fail('count must not be negative');
  if (length > limits.rangeLength) pastLimit('The length of a sequence', limits.rangeLength);
  return Array.from({ length }, (_, index) => percentFormat(options.format, start + index * stride));
}

export const sequence: BuiltinLookup = (terms, given) =>
  terms.length === 0 && Object.keys(given).length > 0
    ? sequenceOf(given)
    : terms.flatMap((term) => sequenceOf({ ...given, ...sequenceOptions(toText(term)) }));

export const indexOf: BuiltinLookup = (terms, given, context) => {
  const names = ['data', 'test', 'value', 'key', 'fail_on_missing'];
  const positional = Object.fromEntries(
    terms.map((term, index) => [names[index] ?? fail('it was given too many terms'), term]),
  );
  const defaults = { data: undefined, test: '', value: undefined, key: undefined, fail_on_missing: false };
  const {
    data = null,
    test,
    value = null,
    key = null,
    fail_on_missing: failOnMissing,
  } = readOptions({ ...positional, ...given }, defaults);
  const negation = /^(?:!(?!=)|not )\s*/;
  const { scope } = context;
  const found = mapInOrder(iterate(data), (item, index) => {
    const subject = key === null ? item : dictGet(asMapping(item), asKey(key));
    if (subject === undefined) return failOnMissing ? fail(`'${toText(key)}' was not found in item ${index}`) : [];
    const args = value === null ? [subject] : [subject, value];
    const result = scope.evaluation.evaluator.applyPlugin('test', asText(test).replace(negation, ''), scope, args);
    return after(result, (holds) => (defined(holds) === negation.test(test) ? [] : [index]));
  });
  return after(found, (indexes) => indexes.flat());
};
