import { makeFloat, makeInteger } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import type { Table } from '../python/functions.ts';
import {
  asInteger,
  asNumber,
  isInteger,
  isNumeric,
  parseFloatText,
  parseInteger,
  round,
  toFixed,
  truncate,
} from '../python/numbers.ts';
import { applySign } from '../python/operators.ts';
import { toText, truthy } from '../python/protocols.ts';

const PREFIXES = 'BKMGTPEZY';
const PREFIX_WORDS = ['', 'kilo', 'mega', 'giga', 'tera', 'peta', 'exa', 'zetta', 'yotta'];

function toFloat(value: unknown): number | undefined {
  return typeof value === 'string' ? parseFloatText(value) : isNumeric(value) ? Number(value) : undefined;
}

function toInteger(value: unknown, base: number): number | bigint | undefined {
  if (isInteger(value)) return makeInteger(BigInt(value));
  const exact = typeof value === 'string' ? parseInteger(value, base) : undefined;
  const float = toFloat(value) ?? Number.NaN;
  return exact ?? (Number.isFinite(float) ? truncate(float) : undefined);
}

function signedFixed(value: number, digits: number): string {
  return (value < 0 ? '-' : '') + toFixed(Math.abs(value), digits);
}

function realResult(value: number): unknown {
  return Number.isFinite(value) ? makeFloat(value) : fail('math domain error');
}

function humanReadable(size: number, bits: boolean, unit: string | undefined): string {
  let power = PREFIXES.length - 1;
  while (power > 0 && (unit === undefined ? size < 1024 ** power : unit.toUpperCase() !== PREFIXES[power])) power--;
  const suffix = power === 0 ? (bits ? 'bits' : 'Bytes') : PREFIXES.charAt(power) + (bits ? 'b' : 'B');
  return `${signedFixed(size / 1024 ** power, 2)} ${suffix}`;
}

function humanToBytes(text: string, defaultUnit: string, bits: boolean): unknown {
  const [, number, unit = defaultUnit] =
    /^(\d*\.?\d+)\s*([A-Za-z]+)?\s*$/.exec(text) ?? fail(`can't interpret the size '${text}'`);
  const power = unit === '' ? 0 : PREFIXES.indexOf(unit.charAt(0).toUpperCase());
  const spelled = `${PREFIX_WORDS[power]}${bits ? 'bit' : 'byte'}`;
  const valid =
    power >= 0 && (unit.length <= 1 || unit.slice(1) === (bits ? 'b' : 'B') || unit.toLowerCase() === spelled);
  if (!valid) fail(`can't interpret the size '${text}': '${unit}' is not a unit of ${bits ? 'bits' : 'bytes'}`);
  return truncate(Number(toFixed(Number(number) * 1024 ** power, 0)));
}

export const numberFilters: Table = {
  'int(value, default?, base?)': (value, fallback = 0, base = 10) =>
    toInteger(value, asInteger(base ?? 10)) ?? fallback,
  'float(value, default?)'(value, fallback = makeFloat(0)) {
    const float = toFloat(value);
    return float === undefined ? fallback : makeFloat(float);
  },
  'abs(x)': (value) => applySign(asNumber(value) < 0 || Object.is(Number(value), -0) ? '-' : '+', value),
  'round(value, precision?, method?)'(value, precision = 0, method = 'common') {
    const [number, digits] = [asNumber(value), asInteger(precision ?? 0)];
    if (precision === null && method === 'common' && isNumeric(value)) return truncate(Number(round(value, 0)));
    if (method === 'common' && isNumeric(value)) return round(value, digits);
    if (method !== 'ceil' && method !== 'floor') return fail('method must be common, ceil or floor');
    const scale = Number(`1e${digits}`);
    return makeFloat((Math[method](number * scale) + 0) / scale);
  },
  'pow(x, y)': (base, exponent) => realResult(asNumber(base) ** asNumber(exponent)),
  'root(x, base?)': (value, base = 2) =>
    realResult(base === 2 ? Math.sqrt(asNumber(value)) : asNumber(value) ** (1 / (toFloat(base) ?? asNumber(base)))),
  'log(x, base?)': (value, base = Math.E) =>
    realResult(base === 10 ? Math.log10(asNumber(value)) : Math.log(asNumber(value)) / Math.log(asNumber(base))),
  'filesizeformat(value, binary?)'(value, binary = false) {
    const size = toFloat(value) ?? fail(`could not convert '${toText(value)}' to float`);
    const base = truthy(binary) ? 1024 : 1000;
    if (size < base) return size === 1 ? '1 Byte' : `${Math.trunc(size)} Bytes`;
    let power = 1;
    while (power < PREFIXES.length - 1 && size >= base ** (power + 1)) power++;
    const unit = truthy(binary) ? `${PREFIXES[power]}iB` : `${PREFIXES[power]}B`.replace('K', 'k');
    return `${toFixed((base * size) / base ** (power + 1), 1)} ${unit}`;
  },
  'human_readable(size, isbits?, unit?)': (size, bits = false, unit = null) =>
    humanReadable(asNumber(size), truthy(bits), unit === null ? undefined : toText(unit)),
  'human_to_bytes(size, default_unit?, isbits?)': (size, unit = null, bits = false) =>
    humanToBytes(toText(size), toText(unit ?? ''), truthy(bits)),
};
