import { RunbookError } from '../errors.ts';
import { type Environment, expandPath } from '../files.ts';
import { compactJson } from '../json.ts';
import { toManifests } from '../manifests.ts';
import { pythonStr, pythonType } from '../python/repr.ts';
import { type Dict, dictEntries, dictFrom, Float, isDict, propertyName, type Value } from '../values.ts';
import { parseYaml } from '../yaml/parse.ts';
import type { OptionTypes, TypeName } from './types.ts';

const TRUE_WORDS = ['y', 'yes', 'on', '1', 'true', 't'];
const FALSE_WORDS = ['n', 'no', 'off', '0', 'false', 'f'];

function refuse(value: Value, what: string): never {
  const shown =
    typeof value === 'object' && !(value instanceof Float) ? `a ${pythonType(value)}` : `'${pythonStr(value)}'`;
  throw new RunbookError(`${shown} cannot be converted to ${what}`);
}

export function toBoolean(value: Value): boolean {
  const word = typeof value === 'object' && !(value instanceof Float) ? '' : propertyName(value).trim().toLowerCase();
  if (TRUE_WORDS.includes(word)) return true;
  if (FALSE_WORDS.includes(word)) return false;
  throw new RunbookError(
    `The value '${pythonStr(value)}' is not a valid boolean. Valid booleans include: ${[...TRUE_WORDS, ...FALSE_WORDS].join(', ')}`,
  );
}

function toNumber(value: Value): number | undefined {
  if (typeof value !== 'string')
    return typeof value === 'object' && !(value instanceof Float) ? undefined : Number(value);
  const digits = value.trim().replace(/(?<=\d)_(?=\d)/g, '');
  return /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i.test(digits) ? Number(digits) : undefined;
}

function toInteger(value: Value): number {
  const number = toNumber(value);
  return number !== undefined && Number.isInteger(number) ? number : refuse(value, 'an int');
}

function toList(value: Value): Value[] {
  if (Array.isArray(value)) return value;
  if (typeof value === 'string') return value.split(',');
  return isDict(value) ? refuse(value, 'a list') : [pythonStr(value)];
}

function readAssignments(text: string): Dict {
  const fields = text.match(/(?:\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^\s,"'\\])+/g) ?? [];
  return dictFrom(
    fields.map((field) => {
      const plain = field.replace(/\\(.)|"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'/g, '$1$2$3');
      const sign = plain.indexOf('=');
      if (sign === -1) throw new RunbookError('unable to evaluate string in the "key=value" format as dictionary');
      return [plain.slice(0, sign), plain.slice(sign + 1)];
    }),
  );
}

function toDict(value: Value): Dict {
  if (isDict(value)) return value;
  if (typeof value !== 'string') return refuse(value, 'a dict');
  if (!value.startsWith('{')) {
    if (value.includes('=')) return readAssignments(value);
    throw new RunbookError('dictionary requested, could not parse JSON or key=value');
  }
  // JSON and a printed Python dict are both YAML flow maps, but for Python's None.
  const parsed = parseYaml(
    value.replace(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\b(None)\b/g, (token, none) => (none ? 'null' : token)),
  );
  return isDict(parsed) ? parsed : refuse(value, 'a dict');
}

function spacedJson(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(spacedJson).join(', ')}]`;
  if (!isDict(value)) return compactJson(value);
  const entries = dictEntries(value).map(([key, item]) => `${JSON.stringify(propertyName(key))}: ${spacedJson(item)}`);
  return `{${entries.join(', ')}}`;
}

function toJsonText(value: Value): string {
  if (typeof value === 'string') return value.trim();
  return Array.isArray(value) || isDict(value) ? spacedJson(value) : refuse(value, 'a json string');
}

function sizeIn(unit: 'B' | 'b', what: string): (value: Value) => number {
  return (value) => {
    const [, amount, prefix, written] =
      /^(\d+(?:\.\d*)?|\.\d+)\s*([KMGTPEZYkmgtpezy]?)([Bb]?)$/.exec(pythonStr(value).trim()) ?? [];
    if (amount === undefined || (prefix && written && written !== unit)) return refuse(value, what);
    return Math.round(Number(amount) * 1024 ** (prefix ? 'KMGTPEZY'.indexOf(prefix.toUpperCase()) + 1 : 0));
  };
}

const converters: { readonly [Name in TypeName]: (value: Value, env: Environment) => OptionTypes[Name] } = {
  str: pythonStr,
  path: (value, env) => expandPath(pythonStr(value), env),
  bool: toBoolean,
  int: toInteger,
  float: (value) => toNumber(value) ?? refuse(value, 'a float'),
  list: toList,
  dict: toDict,
  raw: (value) => value,
  json: toJsonText,
  jsonarg: toJsonText,
  bytes: sizeIn('B', 'a Byte value'),
  bits: sizeIn('b', 'a Bit value'),
  manifests: (value) => toManifests(value),
};

export const typeNames = Object.keys(converters) as readonly TypeName[];

/** Coerces a value as Ansible does for an option of this type, or throws a `RunbookError` that says why not. */
export function convert<Name extends TypeName>(type: Name, value: Value, env: Environment = {}): OptionTypes[Name] {
  return converters[type](value, env);
}
