/** Python's `json` module: its bytes on output, and floats, large integers and key order kept on input. */
import { errorMessage, RunbookError } from '../errors.ts';
import { hasMoreThan, limits } from '../limits.ts';
import { type Dict, dictEntries, dictSet, isDict, makeFloat, makeInteger, type Value } from '../values.ts';
import { sortByKey } from './order.ts';
import { pythonRepr } from './repr.ts';

export interface JsonOptions {
  readonly indent?: number | string | undefined;
  readonly sortKeys?: boolean | undefined;
  /** True by default. */
  readonly ensureAscii?: boolean | undefined;
  /** Between items, and after a key. */
  readonly separators?: readonly [string, string] | undefined;
}

const WORDS: Readonly<Record<string, string>> = {
  None: 'null',
  True: 'true',
  False: 'false',
  nan: 'NaN',
  inf: 'Infinity',
  '-inf': '-Infinity',
};

export function unicodeEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** `json.dumps`. */
export function pythonJson(value: Value, options: JsonOptions = {}): string {
  const { indent, ensureAscii = true } = options;
  const step = typeof indent === 'number' ? ' '.repeat(Math.max(indent, 0)) : indent;
  const [comma, colon] = options.separators ?? [step === undefined ? ', ' : ',', ': '];

  function write(item: Value, margin: string): string {
    if (typeof item === 'string') {
      return ensureAscii ? JSON.stringify(item).replace(/[\u007f-\uffff]/g, unicodeEscape) : JSON.stringify(item);
    }
    const inner = margin + (step ?? '');
    const wrap = (open: string, parts: string[], close: string): string =>
      parts.length === 0 ? open + close : open + inner + parts.join(comma + inner) + margin + close;
    if (Array.isArray(item))
      return wrap(
        '[',
        item.map((child) => write(child, inner)),
        ']',
      );
    if (!isDict(item)) {
      const text = pythonRepr(item);
      return WORDS[text] ?? text;
    }
    const entries = options.sortKeys ? sortByKey(dictEntries(item)) : dictEntries(item);
    if (!entries) throw new RunbookError('keys of different types cannot be sorted');
    const pairs = entries.map(
      ([key, child]) => write(typeof key === 'string' ? key : write(key, ''), '') + colon + write(child, inner),
    );
    return wrap('{', pairs, '}');
  }

  return write(value, step === undefined ? '' : '\n');
}

/** Python also reads these. */
const NOT_FINITE = /NaN|-?Infinity/;

/** Reads text that is known to be valid. */
function readExactly(text: string): Value {
  const tokens = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:[\]{}]+/g;
  const next = (): string => tokens.exec(text)?.[0] ?? '';

  function read(token: string): Value {
    if (token === '[') {
      const list: Value[] = [];
      for (let item = next(); item !== ']'; item = next()) list.push(read(item));
      return list;
    }
    if (token === '{') {
      const dict: Dict = {};
      for (let key = next(); key !== '}'; key = next()) dictSet(dict, JSON.parse(key) as string, read(next()));
      return dict;
    }
    if (NOT_FINITE.test(token) && !token.startsWith('"')) return Number(token);
    if (/^-?\d+$/.test(token)) return makeInteger(BigInt(token));
    return /^-?\d/.test(token) ? makeFloat(Number(token)) : (JSON.parse(token) as Value);
  }

  return read(next());
}

function checkNesting(value: unknown, depth: number): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth >= limits.nesting) throw new RunbookError(`JSON is nested deeper than the limit of ${limits.nesting}`);
  for (const item of Array.isArray(value) ? value : Object.values(value)) checkNesting(item, depth + 1);
}

// Where JSON.parse may lose something: a float, a long integer, or a key of digits.
const INEXACT = /(?:^|[:,[])\s*-?(?:\d+[.eE]|\d{16})|"\d+"\s*:/;

/** `json.loads`. */
export function parsePythonJson(text: string): Value {
  if (hasMoreThan(limits.jsonSeparators, /[,[{]/g, text)) {
    const limit = limits.jsonSeparators.toLocaleString('en-US');
    throw new RunbookError(`JSON has more than the limit of ${limit} commas and brackets`);
  }
  const strict = NOT_FINITE.test(text)
    ? text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity/g, (token) => (token.startsWith('"') ? token : 'null'))
    : text;
  let value: Value;
  try {
    value = JSON.parse(strict) as Value;
  } catch (cause) {
    // V8 quotes the text, which may be a secret.
    throw new RunbookError(`not valid JSON: ${errorMessage(cause).replace(/,? (?:\.{3})?".*$/s, '')}`);
  }
  checkNesting(value, 0);
  return strict !== text || INEXACT.test(text) ? readExactly(text) : value;
}
