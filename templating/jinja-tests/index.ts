import { existsSync, lstatSync, type Stats, statSync } from 'node:fs';
import { isFile, isFolder, readText } from '../../module_utils/files.ts';
import { toBoolean } from '../../module_utils/spec/convert.ts';
import { dictGet } from '../../module_utils/values.ts';
import type { PluginKind } from '../environment.ts';
import { fail } from '../errors.ts';
import { splitUrl } from '../filters/markup.ts';
import { pathToRead } from '../filters/paths.ts';
import { regexOf } from '../filters/text.ts';
import { isUndefined } from '../filters/values.ts';
import { VAULT_HEADER } from '../lookups/search.ts';
import { comparisons, contains, equal } from '../python/compare.ts';
import { Callable, Library, type Table } from '../python/functions.ts';
import { isInteger, isNumeric } from '../python/numbers.ts';
import { operate } from '../python/operators.ts';
import { asText, isIterable, isList, isMapping, iterate, toText, truthy, typeName } from '../python/protocols.ts';
import { isLower, isUpper } from '../python/strings.ts';
import type { Comparison } from '../syntax/ast.ts';
import { after } from '../waiting.ts';
import { compareVersions } from './version.ts';

const VERSION_OPERATORS = new Map<unknown, Comparison>(
  Object.entries({ '==': '= eq', '!=': '<> ne', '<': 'lt', '<=': 'le', '>': 'gt', '>=': 'ge' }).flatMap(
    ([operator, aliases]) => [operator, ...aliases.split(' ')].map((name) => [name, operator as Comparison] as const),
  ),
);

function regexTest(usualMethod: string): Table[string] {
  return function (value, pattern = '', ignoreCase, multiline, method = usualMethod) {
    if (method !== 'search' && method !== 'match' && method !== 'fullmatch')
      return fail('match_type must be search, match or fullmatch');
    const regex = regexOf(this, pattern, ignoreCase, multiline);
    return after(regex[method === 'fullmatch' ? 'fullMatch' : method](toText(value)), (match) => match !== undefined);
  };
}

function isTruthy(value: unknown, convert: unknown): boolean {
  const isWord = typeof value === 'string' && /^(?:y|yes|on|1|true|t|n|no|off|0|false|f)$/i.test(value.trim());
  return truthy(convert) && isWord ? toBoolean(value) : truthy(value);
}

function isPlugin(kind: PluginKind): Table[string] {
  return function (name) {
    return typeof name === 'string' && this.evaluation.evaluator.hasPlugin(kind, name, this.evaluation.environment);
  };
}

function isSubset(part: unknown, whole: unknown): boolean {
  const members = iterate(whole);
  return iterate(part).every((item) => contains(members, item));
}

function isUri(value: unknown, schemes: unknown): boolean {
  return typeof value === 'string' && (schemes === null || contains(schemes, splitUrl(value).scheme));
}

const valueTests = (): Table => ({
  'defined(value)': (value) => !isUndefined(value),
  'undefined(value)': isUndefined,
  'none(value)': (value) => value === null,
  'boolean(value)': (value) => typeof value === 'boolean',
  'true(value)': (value) => value === true,
  'false(value)': (value) => value === false,
  'integer(value)': (value) => typeName(value) === 'int',
  'float(value)': (value) => isNumeric(value) && !isInteger(value),
  'number(value)': isNumeric,
  'string(value)': (value) => typeof value === 'string',
  'mapping(value)': isMapping,
  'sequence|iterable(value)': isIterable,
  'callable(value)': (value) => value instanceof Callable,
  // Only autoescaping tells escaped text from other text, and it is never on.
  'escaped(value)': () => false,
  'nan|isnan(value)': Number.isNaN,
  'lower(value)': (value) => isLower(toText(value)),
  'upper(value)': (value) => isUpper(toText(value)),
  'odd(value)': (value) => equal(operate('%', value, 2), 1),
  'even(value)': (value) => equal(operate('%', value, 2), 0),
  'divisibleby(value, num)': (value, divisor) => equal(operate('%', value, divisor), 0),
  'sameas(value, other)': (value, other) => value === other,
  'eq|equalto|==(a, b)': comparisons['=='],
  'ne|!=(a, b)': comparisons['!='],
  'lt|lessthan|<(a, b)': comparisons['<'],
  'le|<=(a, b)': comparisons['<='],
  'gt|greaterthan|>(a, b)': comparisons['>'],
  'ge|>=(a, b)': comparisons['>='],
  'in(value, seq)': comparisons.in,
  'contains(seq, value)': contains,
  'subset|issubset(a, b)': isSubset,
  'superset|issuperset(a, b)': (whole, part) => isSubset(part, whole),
  'any(iterable)': (items) => iterate(items).some(truthy),
  'all(iterable)': (items) => iterate(items).every(truthy),
  'truthy(value, convert_bool?)': (value, convert = false) => isTruthy(value, convert),
  'falsy(value, convert_bool?)': (value, convert = false) => !isTruthy(value, convert),
  'filter(value)': isPlugin('filter'),
  'test(value)': isPlugin('test'),
  'match(value, pattern?, ignorecase?, multiline?)': regexTest('match'),
  'search(value, pattern?, ignorecase?, multiline?)': regexTest('search'),
  'regex(value, pattern?, ignorecase?, multiline?, match_type?)': regexTest('search'),
  'version|version_compare(value, version, operator?, strict?, version_type?)'(
    value,
    version,
    name = 'eq',
    strict = null,
    type = null,
  ) {
    if (strict !== null && type !== null) fail("Cannot specify both 'strict' and 'version_type'");
    if (!truthy(value)) fail('Input version value cannot be empty');
    if (!truthy(version)) fail('Version parameter to compare against cannot be empty');
    const operator = VERSION_OPERATORS.get(name) ?? fail(`Invalid operator type (${toText(name)})`);
    return comparisons[operator](
      compareVersions(toText(value), toText(version), truthy(strict) ? 'strict' : toText(type ?? 'loose')),
      0,
    );
  },
  'uri(value, schemes?)': (value, schemes = null) => isUri(value, schemes),
  'url(value, schemes?)': (value, schemes = null) =>
    isUri(value, schemes) && (truthy(splitUrl(asText(value)).netloc) || isUri(value, ['file'])),
  'urn(value)': (value) => isUri(value, ['urn']),
  'vault_encrypted(value)': (value) => typeof value === 'string' && value.startsWith(VAULT_HEADER),
});

function flag(result: unknown, name: string, absent = false): boolean {
  if (!isMapping(result)) return fail(`The '${name}' test expects a dictionary`);
  const value = dictGet(result, name);
  return value === undefined ? absent : truthy(value);
}

function changed(result: unknown): boolean {
  const items = isMapping(result) && result.changed === undefined ? result.results : undefined;
  return isList(items) ? items.some((item) => isMapping(item) && flag(item, 'changed')) : flag(result, 'changed');
}

const resultTests: Table = {
  'failed|failure(result)': (result) => flag(result, 'failed'),
  'succeeded|success|successful(result)': (result) => !flag(result, 'failed'),
  'changed|change(result)': changed,
  'skipped|skip(result)': (result) => flag(result, 'skipped'),
  'unreachable(result)': (result) => flag(result, 'unreachable'),
  'reachable(result)': (result) => !flag(result, 'unreachable'),
  'timedout(result)': (result) => flag(result, 'timedout'),
  'started(result)': (result) => flag(result, 'started', true),
  'finished(result)': (result) => flag(result, 'finished', true),
};

function statsOf(path: string, read: (path: string) => Stats): Stats | undefined {
  try {
    return read(path);
  } catch {
    return undefined;
  }
}

function onPath(test: (path: string) => boolean): Table[string] {
  return function (path) {
    return path !== '' && test(pathToRead(this, path));
  };
}

function isMount(path: string): boolean {
  const [own, parent] = [statsOf(path, lstatSync), statsOf(`${path}/..`, statSync)];
  return own?.isDirectory() === true && (own.dev !== parent?.dev || own.ino === parent.ino);
}

const fileTests: Table = {
  'file|is_file(path)': onPath(isFile),
  'directory|is_dir(path)': onPath(isFolder),
  'exists(path)': onPath(existsSync),
  'link|is_link(path)': onPath((path) => statsOf(path, lstatSync)?.isSymbolicLink() === true),
  'link_exists(path)': onPath((path) => statsOf(path, lstatSync) !== undefined),
  'mount|is_mount(path)': onPath(isMount),
  'vaulted_file(path)': onPath((path) => readText(path).startsWith(VAULT_HEADER)),
  'abs|is_abs(path)': (path) => asText(path).startsWith('/'),
  'same_file|is_same_file(path, other)'(...paths) {
    const [first, second] = paths.map(
      (path) => statsOf(pathToRead(this, path), statSync) ?? fail(`No such file: ${asText(path)}`),
    );
    return first?.dev === second?.dev && first?.ino === second?.ino;
  },
};

export const tests: Library = new Library(() => [valueTests(), resultTests, fileTests]);
