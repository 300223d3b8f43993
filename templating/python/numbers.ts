import { Float, makeFloat, makeInteger } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { MOST_BITS, pastLimit } from './bounds.ts';
import { typeName } from './protocols.ts';

export type Integer = number | bigint | boolean;
export type Numeric = Integer | Float;
export type Arithmetic = '+' | '-' | '*' | '/' | '//' | '%' | '**';

/** The most digits that JavaScript will print of a number. */
export const MOST_DIGITS = 100;

export function isInteger(value: unknown): value is Integer {
  return Number.isInteger(value) || typeof value === 'bigint' || typeof value === 'boolean';
}

export function isNumeric(value: unknown): value is Numeric {
  return typeof value === 'number' || value instanceof Float || isInteger(value);
}

export function asInteger(value: unknown): number {
  return isInteger(value) ? Number(value) : fail(`'${typeName(value)}' object cannot be interpreted as an integer`);
}

export function asNumber(value: unknown): number {
  return isNumeric(value) ? Number(value) : fail(`must be real number, not ${typeName(value)}`);
}

export function truncate(value: number): number | bigint {
  return Number.isFinite(value)
    ? makeInteger(BigInt(Math.trunc(value)))
    : fail(`cannot convert float ${value} to integer`);
}

/** `int(text, base)`, or `undefined` where Python raises. */
export function parseInteger(text: string, base = 10): number | bigint | undefined {
  const [, sign, written] = /^([-+]?)([a-z\d]+(?:_[a-z\d]+)*)$/.exec(text.trim().toLowerCase()) ?? [];
  if (written === undefined || written.length > 4300) return undefined;
  const prefixed = { '0b': 2, '0o': 8, '0x': 16 }[written.slice(0, 2)];
  const radix = base === 0 ? (prefixed ?? 10) : base;
  const digits = (prefixed === radix ? written.slice(2) : written).replaceAll('_', '');
  let value = 0n;
  for (const character of digits) {
    const digit = Number.parseInt(character, radix);
    if (Number.isNaN(digit)) return undefined;
    value = value * BigInt(radix) + BigInt(digit);
  }
  return digits === '' ? undefined : makeInteger(sign === '-' ? -value : value);
}

/** `float(text)`, or `undefined` where Python raises. */
export function parseFloatText(text: string): number | undefined {
  const bare = text
    .trim()
    .toLowerCase()
    .replace(/(?<=\d)_(?=\d)/g, '');
  if (/^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/.test(bare)) return Number(bare);
  if (/^[-+]?inf(?:inity)?$/.test(bare)) return bare.startsWith('-') ? -Infinity : Infinity;
  return /^[-+]?nan$/.test(bare) ? Number.NaN : undefined;
}

/** `toFixed` of a size, but with an exact tie going to the even digit. */
export function toFixed(size: number, digits: number): string {
  if (digits > MOST_DIGITS) pastLimit('The precision', MOST_DIGITS);
  if (size >= 1e21) return `${BigInt(size)}${digits > 0 ? '.' : ''}${'0'.repeat(digits)}`;
  const exact = size.toFixed(MOST_DIGITS);
  const cut = exact.length - MOST_DIGITS + digits;
  const down = exact.slice(0, cut).replace(/\.$/, '');
  return /^50*$/.test(exact.slice(cut)) && /[02468]$/.test(down) ? down : size.toFixed(digits);
}

/** `round(value, digits)`. */
export function round(value: Numeric, digits: number): Numeric {
  const number = Number(value);
  if (!Number.isFinite(number)) return value;
  if (digits >= 0 && isInteger(value)) return makeInteger(BigInt(value));
  const scale = 10 ** Math.min(Math.max(-digits, 0), 308);
  const size = Number(toFixed(Math.abs(number) / scale, Math.min(Math.max(digits, 0), MOST_DIGITS))) * scale;
  const rounded = number < 0 || Object.is(number, -0) ? -size : size;
  return isInteger(value) ? truncate(rounded) : makeFloat(rounded);
}

function bitLength(value: bigint): number {
  return value >= -1n && value <= 1n ? 0 : value.toString(16).length * 4;
}

function integerArithmetic(operator: Exclude<Arithmetic, '/'>, left: bigint, right: bigint): bigint {
  if (operator === '+') return left + right;
  if (operator === '-') return left - right;
  if (operator === '*' || operator === '**') {
    const bits = operator === '*' ? bitLength(left) + bitLength(right) : bitLength(left) * Number(right);
    if (bits > MOST_BITS) pastLimit('The number of bits in an integer', MOST_BITS);
    return operator === '*' ? left * right : left ** right;
  }
  const remainder = ((left % right) + right) % right;
  return operator === '%' ? remainder : (left - remainder) / right;
}

function zeroLike(sign: number): number {
  return sign < 0 || Object.is(sign, -0) ? -0 : 0;
}

function floatArithmetic(operator: Arithmetic, left: number, right: number): number {
  if (operator === '+') return left + right;
  if (operator === '-') return left - right;
  if (operator === '*') return left * right;
  if (operator === '/') return left / right;
  if (operator === '**') {
    if (left === 0 && right < 0) fail('zero to a negative power');
    const power = left ** right;
    const inRange = Number.isFinite(power) || !Number.isFinite(left + right);
    return inRange ? power : fail('the result of ** is out of range');
  }
  const truncated = left % right;
  const wraps = truncated !== 0 && truncated < 0 !== right < 0;
  if (operator === '%') return wraps ? truncated + right : truncated === 0 ? zeroLike(right) : truncated;
  const quotient = (left - truncated) / right - (wraps ? 1 : 0);
  return Math.floor(quotient) + (quotient - Math.floor(quotient) > 0.5 ? 1 : 0) || zeroLike(left / right);
}

export function calculate(operator: Arithmetic, left: Numeric, right: Numeric): Numeric {
  const [first, second] = [Number(left), Number(right)];
  if (second === 0 && (operator === '/' || operator === '//' || operator === '%')) fail('division by zero');
  if (!isInteger(left) || !isInteger(right) || operator === '/' || (operator === '**' && second < 0)) {
    return makeFloat(floatArithmetic(operator, first, second));
  }
  if (operator !== '**' && Math.abs(first) < 2 ** 26 && Math.abs(second) < 2 ** 26) {
    // Adding zero turns -0 into 0.
    return floatArithmetic(operator, first, second) + 0;
  }
  return makeInteger(integerArithmetic(operator, BigInt(left), BigInt(right)));
}

export function negate(value: Numeric): Numeric {
  return isInteger(value) ? calculate('-', 0, value) : makeFloat(-Number(value));
}

/** Adds as Python does, which keeps the rounding error of each step (Neumaier's method) and adds it at the end. */
export function sum(terms: readonly Numeric[]): Numeric {
  if (terms.every(isInteger)) return terms.reduce<Numeric>((total, term) => calculate('+', total, term), 0);
  let [total, lost] = [0, 0];
  for (const term of terms.map(Number)) {
    const next = total + term;
    lost += Math.abs(total) >= Math.abs(term) ? total - next + term : term - next + total;
    total = next;
  }
  return makeFloat(Number.isFinite(lost) ? total + lost : total);
}
