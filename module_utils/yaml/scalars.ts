import { makeFloat, makeInteger, type Scalar } from '../values.ts';

const spellings = (word: string): string[] => [word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)];

const words = new Map<string, Scalar>([
  ['', null],
  ['~', null],
  ...spellings('null').map((word): [string, Scalar] => [word, null]),
  ...['yes', 'true', 'on'].flatMap(spellings).map((word): [string, Scalar] => [word, true]),
  ...['no', 'false', 'off'].flatMap(spellings).map((word): [string, Scalar] => [word, false]),
]);

const INTEGER = /^[-+]?(?:0b_*[01][01_]*|0[0-7_]+|0|[1-9][0-9_]*|0x_*[0-9a-fA-F][0-9a-fA-F_]*)$/;
const FLOAT = /^(?:[-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)(?:[eE][-+][0-9]+)?$/;
const INFINITY = /^[-+]?\.(?:inf|Inf|INF)$/;
const NOT_A_NUMBER = /^\.(?:nan|NaN|NAN)$/;

function readInteger(text: string): number | bigint {
  const digits = text.replace(/[-+_]/g, '').replace(/^0(?=\d)/, '0o');
  return makeInteger(text.startsWith('-') ? -BigInt(digits) : BigInt(digits));
}

/** What an unquoted scalar means: PyYAML's rule, except that `=`, base-60 numbers and dates stay strings. */
export function resolvePlainScalar(text: string): Scalar {
  const word = text.length <= 5 ? words.get(text) : undefined;
  if (word !== undefined) return word;
  // Every number starts with a sign, a dot or a digit, and these all sort before ':'.
  if (text.charCodeAt(0) >= 0x3a) return text;
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  if (INTEGER.test(text)) return readInteger(text);
  if (FLOAT.test(text)) return makeFloat(Number(text.replaceAll('_', '')));
  if (INFINITY.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  return NOT_A_NUMBER.test(text) ? Number.NaN : text;
}

/** In JSON, `1e3` and `1e-05` are numbers too. */
export function resolveJsonScalar(text: string): Scalar {
  return /[\d.][eE]/.test(text) ? makeFloat(Number(text)) : resolvePlainScalar(text);
}
