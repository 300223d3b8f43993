/** The lookups that read one value from an INI, properties or CSV file. */
import { refuseTooManyLines } from '../../module_utils/limits.ts';
import { compileRegex, escapeRegex } from '../../module_utils/python/regex.ts';
import type { Dict, Value } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { asText, toText } from '../python/protocols.ts';
import { after, type Awaitable, mapInOrder } from '../waiting.ts';
import { readNamedFile } from './files.ts';
import { type BuiltinContext, type BuiltinLookup, readOptions, splitTerm } from './options.ts';

type Section = Map<string, string | null>;

const INI_OPTIONS = {
  type: 'ini',
  file: 'ansible.ini',
  section: 'global',
  re: false,
  encoding: 'utf-8',
  default: undefined,
  case_sensitive: false,
  allow_no_value: false,
  allow_none: false,
  interpolation: true,
};

function readTable({ file, encoding }: { file: string; encoding: string }, context: BuiltinContext): string {
  const text = readNamedFile(file, context, encoding);
  refuseTooManyLines(text);
  return text;
}

function parseIni(text: string, fold: (key: string) => string, allowBareKeys: boolean): Map<string, Section> {
  const sections = new Map<string, Section>();
  let section: Section | undefined;
  let last: { key: string; indent: number } | undefined;
  let lineBreaks = '';
  for (const [index, written] of text.split(/\r\n?|\n/).entries()) {
    const line = written.trim();
    if (line === '') lineBreaks += '\n';
    if (/^(?:[#;]|$)/.test(line)) continue;
    const indent = written.search(/\S/);
    const header = /^\[(.+)\]/.exec(line)?.[1];
    if (last && indent > last.indent) {
      section?.set(last.key, `${section.get(last.key) ?? ''}${lineBreaks}${line}`);
    } else if (header) {
      if (sections.has(header) && header !== 'DEFAULT') fail(`line ${index + 1}: section '${header}' already exists`);
      section = sections.get(header) ?? new Map();
      sections.set(header, section);
      last = undefined;
    } else {
      const cut = line.search(/[=:]/);
      if (!section) return fail(`line ${index + 1} is in no section`);
      if (cut < 0 && !allowBareKeys) fail(`line ${index + 1} is not of the form key=value`);
      last = { key: fold(cut < 0 ? line : line.slice(0, cut).trim()), indent };
      if (section.has(last.key)) fail(`Duplicate option on line ${index + 1}: option '${last.key}' already exists`);
      section.set(last.key, cut < 0 ? null : line.slice(cut + 1).trim());
    }
    lineBreaks = '\n';
  }
  return sections;
}

/** Adds the options that are written in a term to `given`, where they stay for the terms after it. */
function keyOf(term: string, given: Dict): string {
  const [key = '', ...settings] = ` ${term}`.split(new RegExp(`\\s(?=(?:${Object.keys(INI_OPTIONS).join('|')})=)`));
  if (key.trim() === '' && settings.length > 0) fail(`No key to look up was provided: ${term}`);
  for (const setting of settings) {
    const [, name = '', value = ''] = /^(\w+)=(.*)$/s.exec(setting) ?? [];
    given[name] = value.trim().replace(/^(["'])(.*)\1$/s, '$2');
  }
  return key.trim();
}

function iniValues(term: Value, given: Dict, context: BuiltinContext): Awaitable<Value[]> {
  const subject = keyOf(asText(term), given);
  const options = readOptions(given, INI_OPTIONS);
  const fold = (key: string): string => (options.case_sensitive ? key : key.toLowerCase());
  const header = options.type === 'properties' ? `[${options.section}]\n` : '';
  const sections = parseIni(header + readTable(options, context), fold, options.allow_no_value || options.allow_none);
  if (!sections.has(options.section)) fail(`No section '${options.section}' in ${options.file}`);
  const values = new Map([...(sections.get('DEFAULT') ?? []), ...(sections.get(options.section) ?? [])]);
  const expand = (value: string | null, depth = 0): string | null => {
    if (!options.interpolation || value === null) return value;
    return value.replace(/%%|%\(([^)]+)\)s|%/g, (written, name?: string) => {
      if (written === '%') fail("'%' must be followed by '%' or '('", 'Write %%, or set interpolation=false.');
      if (name === undefined) return '%';
      return (
        (depth < 10 ? expand(values.get(fold(name)) ?? null, depth + 1) : null) ?? fail(`%(${name})s has no value`)
      );
    });
  };
  if (options.re)
    return after(
      compileRegex(subject, context.scope.evaluation.regexStops()).testEach([...values.keys()], 'start'),
      (matches) => [...values.values()].filter((_, index) => matches[index]).map((value) => expand(value)),
    );
  const value = values.get(fold(subject));
  return value === null ? [] : [value === undefined ? (options.default ?? '') : expand(value)];
}

export const ini: BuiltinLookup = (terms, given, context) => {
  const options = { ...given };
  return after(
    mapInOrder(terms, (term) => iniValues(term, options, context)),
    (values) => values.flat(),
  );
};

const CSV_OPTIONS = { file: 'ansible.csv', col: 1, keycol: 0, delimiter: 'TAB', encoding: 'utf-8', default: undefined };

function parseCsv(text: string, delimiter: string): string[][] {
  const mark = escapeRegex(delimiter);
  const rows: string[][] = [[]];
  for (const [, quoted, bare, end] of text.matchAll(new RegExp(`(?:"((?:[^"]|"")*)"|(.*?))(${mark}|\\r?\\n|$)`, 'g'))) {
    rows.at(-1)?.push(quoted?.replaceAll('""', '"') ?? bare ?? '');
    if (end !== delimiter) rows.push([]);
  }
  return rows;
}

export const csvfile: BuiltinLookup = (terms, given, context) =>
  (terms.length > 0 ? terms : ['']).flatMap((term): Value[] => {
    const { subject, options: inline } = splitTerm(toText(term), Object.keys(CSV_OPTIONS));
    if (subject === '') fail('Search key is required but was not found');
    const options = readOptions({ ...given, ...inline }, CSV_OPTIONS);
    if (options.delimiter !== 'TAB' && options.delimiter.length !== 1) fail('delimiter must be one character, or TAB');
    const rows = parseCsv(readTable(options, context), options.delimiter === 'TAB' ? '\t' : options.delimiter);
    const row = rows.find((cells) => cells[options.keycol] === subject);
    if (row) return [row.at(options.col) ?? fail(`the row of '${subject}' has no column ${options.col}`)];
    return [options.default ?? []].flat();
  });
