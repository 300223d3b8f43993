import { splitDocuments } from '../../module_utils/manifests.ts';
import { parsePythonJson, pythonJson, unicodeEscape } from '../../module_utils/python/json.ts';
import { type Dict, dictEntries, dictFrom, isDict, type Value } from '../../module_utils/values.ts';
import { dumpYaml } from '../../module_utils/yaml/dump.ts';
import { parseYaml } from '../../module_utils/yaml/parse.ts';
import { fail } from '../errors.ts';
import { readOptions } from '../lookups/options.ts';
import { pastLimit } from '../python/bounds.ts';
import type { Table } from '../python/functions.ts';
import { asInteger } from '../python/numbers.ts';
import { asMapping, asText, checkSize, type Mapping, truthy, unpack } from '../python/protocols.ts';
import { isVariableCopy, type Scope } from '../runtime/scope.ts';
import { toData, toSerializable } from '../runtime/finalize.ts';
import { jsonQuery } from './json-query.ts';

const WIDEST_INDENT = 100;

function sized(value: unknown): Value {
  checkSize(value);
  return toSerializable(value);
}

/** Ansible's own filters turn keys into text before they sort them, so that 443 comes before 80. */
function withTextKeys(value: Value): Value {
  if (Array.isArray(value)) return value.map(withTextKeys);
  if (!isDict(value)) return value;
  return dictFrom(
    dictEntries(value).map(([key, item]) => [typeof key === 'string' ? key : pythonJson(key), withTextKeys(item)]),
  );
}

function isFiniteThroughout(value: Value): boolean {
  if (Array.isArray(value) || isDict(value)) return Object.values(value).every(isFiniteThroughout);
  return typeof value !== 'number' || Number.isFinite(value);
}

function toJson(value: unknown, given: Mapping, sortsAsText: boolean): string {
  const { indent, separators, ...flags } = readOptions(toData(given) as Dict, {
    indent: undefined,
    separators: undefined,
    sort_keys: false,
    ensure_ascii: true,
    allow_nan: true,
    // These only concern values that JSON has no form for, and a template never holds one.
    skipkeys: false,
    check_circular: true,
    default: undefined,
    vault_to_text: true,
    preprocess_unsafe: true,
  });
  const step =
    typeof indent === 'string' ? indent : indent === null || indent === undefined ? undefined : asInteger(indent);
  if (typeof step === 'number' && step > WIDEST_INDENT) pastLimit('The indent', WIDEST_INDENT);
  const data = sized(value);
  if (!flags.allow_nan && !isFiniteThroughout(data)) fail('Out of range float values are not JSON compliant');
  return pythonJson(flags.sort_keys && sortsAsText ? withTextKeys(data) : data, {
    indent: step,
    separators: separators ? (unpack(separators, 2).map(asText) as [string, string]) : undefined,
    sortKeys: flags.sort_keys,
    ensureAscii: flags.ensure_ascii,
  });
}

function toYaml({ older }: Scope, value: unknown, given: Mapping): string {
  const options = readOptions(toData(given) as Dict, {
    indent: 2,
    width: 80,
    sort_keys: true,
    allow_unicode: true,
    explicit_start: false,
    explicit_end: false,
    default_flow_style: undefined,
    default_style: '',
    canonical: false,
    encoding: '',
    line_break: '\n',
  });
  if (options.canonical || options.encoding) fail(`${options.canonical ? 'canonical' : 'encoding'} is not supported`);
  const { default_flow_style: flowStyle = null, default_style: style } = options;
  const text = dumpYaml(sized(value), {
    indent: options.indent,
    width: options.width,
    sortKeys: options.sort_keys,
    allowUnicode: options.allow_unicode,
    explicitStart: options.explicit_start,
    explicitEnd: options.explicit_end,
    flowStyle: flowStyle === null ? null : truthy(flowStyle),
    scalarStyle:
      style === '' || style === '"' || style === "'" || style === '|'
        ? style
        : fail(`default_style '${style}' is not supported`),
    quoteAsPyYaml: true,
    // Ansible writes an alias for a variable that one template names twice, and not for data that is shared otherwise.
    alias: older ? () => false : isVariableCopy,
  });
  return ['\r', '\r\n'].includes(options.line_break) ? text.replaceAll('\n', options.line_break) : text;
}

export const serializationFilters: Table = {
  'to_json(__value, **options)'(value, options) {
    return toJson(value, asMapping(options), !this.older);
  },
  'to_nice_json(__value, indent?, sort_keys?, **options)'(value, indent = 4, sortKeys = true, options) {
    return toJson(value, { ...asMapping(options), indent, sort_keys: sortKeys, separators: [',', ': '] }, !this.older);
  },
  'tojson(value, indent?)': (value, indent = null) =>
    toJson(value, { indent, sort_keys: true }, false).replace(/[<>&']/g, unicodeEscape),
  'from_json(a)': (text) => parsePythonJson(asText(text)),
  'to_yaml(__value, **options)'(value, options) {
    return toYaml(this, value, asMapping(options));
  },
  'to_nice_yaml(__value, indent?, **options)'(value, indent = 4, options) {
    return toYaml(this, value, { default_flow_style: false, ...asMapping(options), indent });
  },
  'from_yaml(data)': (text) => (typeof text === 'string' ? parseYaml(text) : text),
  'from_yaml_all(data)'(text) {
    if (typeof text !== 'string') return text ?? [];
    const onlyComments = !/^[ \t]*[^\s#]/m.test(text);
    return onlyComments ? [] : splitDocuments(text).map((document) => document.value);
  },
  'json_query(data, expr)': (data, query) => jsonQuery(toData(data), asText(query)),
};
