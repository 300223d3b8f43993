import { dictEntries, Float, isDict } from '../values.ts';
import { isTuple, PythonObject } from './objects.ts';

/** Python's `repr` of a float: `1.0`, `1e+16`, `1e-05`. */
export function floatRepr(value: number): string {
  if (Number.isNaN(value)) return 'nan';
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf';
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const size = Math.abs(value);
  if (size >= 1e16 || size < 1e-4) return value.toExponential().replace(/e([+-])(\d)$/, 'e$10$2');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\' };

/** `\xe9`, `\u20ac` or `\U0001f600`. */
export function hexEscape(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const [letter, width] = code < 0x100 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
  return `\\${letter}${code.toString(16).padStart(width, '0')}`;
}

function stringRepr(text: string): string {
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  const body = text.replace(/[^ -[\]-~]/gu, (character) => {
    return SHORT_ESCAPES[character] ?? (/[\p{C}\p{Z}]/u.test(character) ? hexEscape(character) : character);
  });
  return quote + body.replaceAll(quote, `\\${quote}`) + quote;
}

/** Python's `repr(value)`. */
export function pythonRepr(value: unknown): string {
  if (typeof value === 'string') return stringRepr(value);
  if (typeof value === 'number') return Number.isInteger(value) ? String(value) : floatRepr(value);
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value === 'bigint') return String(value);
  if (value instanceof Float) return floatRepr(value.value);
  if (value instanceof PythonObject) return value.repr();
  if (Array.isArray(value)) {
    const items = value.map(pythonRepr).join(', ');
    return isTuple(value) ? `(${items}${value.length === 1 ? ',' : ''})` : `[${items}]`;
  }
  if (!isDict(value)) return 'None';
  const pairs = dictEntries(value).map(([key, item]) => `${pythonRepr(key)}: ${pythonRepr(item)}`);
  return `{${pairs.join(', ')}}`;
}

/** Python's `str(value)`. */
export function pythonStr(value: unknown): string {
  if (typeof value === 'string') return value;
  return value instanceof PythonObject ? value.str() : pythonRepr(value);
}

/** Python's `type(value).__name__`. */
export function pythonType(value: unknown): string {
  if (typeof value === 'string') return 'str';
  if (typeof value === 'boolean') return 'bool';
  if (typeof value === 'bigint' || Number.isInteger(value)) return 'int';
  if (typeof value === 'number' || value instanceof Float) return 'float';
  if (value instanceof PythonObject) return value.typeName;
  if (Array.isArray(value)) return isTuple(value) ? 'tuple' : 'list';
  return isDict(value) ? 'dict' : 'NoneType';
}
