/** `strftime` and `strptime`, in the C locale. */
import { fail } from '../errors.ts';
import { DateTime } from './datetime.ts';

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const DAY = 86_400_000;
const SHORTHANDS: Readonly<Record<string, string>> = {
  c: '%a %b %e %H:%M:%S %Y',
  D: '%m/%d/%y',
  x: '%m/%d/%y',
  F: '%Y-%m-%d',
  T: '%H:%M:%S',
  X: '%H:%M:%S',
  R: '%H:%M',
  r: '%I:%M:%S %p',
  h: '%b',
  n: '\n',
  t: '\t',
};

function expandShorthands(format: string): string {
  return format.replace(/%([^])/g, (written, code: string) => SHORTHANDS[code] ?? written);
}

export function formatOffset(minutes: number | undefined, separator: string): string {
  if (minutes === undefined) return '';
  const parts = [Math.floor(Math.abs(minutes) / 60), Math.abs(minutes) % 60];
  return (minutes < 0 ? '-' : '+') + parts.map((part) => String(part).padStart(2, '0')).join(separator);
}

function dayOfYear(date: Date): number {
  return Math.floor((date.getTime() - new Date(0).setUTCFullYear(date.getUTCFullYear())) / DAY);
}

/** A code's text, or its number with the width and filler to pad it by. */
function field(time: DateTime, code: string): string | readonly [number, number, string?] | undefined {
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = time.fields();
  const weekday = time.wall.getUTCDay();
  // An ISO week belongs to the year of its Thursday.
  const thursday = new Date(time.wall.getTime() + (4 - (weekday || 7)) * DAY);
  const fields: Record<string, ReturnType<typeof field>> = {
    Y: [year, 4],
    y: [year % 100, 2],
    C: [Math.floor(year / 100), 2],
    m: [month, 2],
    d: [day, 2],
    e: [day, 2, ' '],
    H: [hour, 2],
    k: [hour, 2, ' '],
    I: [hour % 12 || 12, 2],
    l: [hour % 12 || 12, 2, ' '],
    M: [minute, 2],
    S: [second, 2],
    f: [time.microsecond, 6],
    j: [dayOfYear(time.wall) + 1, 3],
    w: [weekday, 1],
    u: [weekday || 7, 1],
    U: [Math.floor((dayOfYear(time.wall) + 7 - weekday) / 7), 2],
    W: [Math.floor((dayOfYear(time.wall) + 8 - (weekday || 7)) / 7), 2],
    V: [Math.floor(dayOfYear(thursday) / 7) + 1, 2],
    G: [thursday.getUTCFullYear(), 4],
    s: [Math.floor(time.timestamp()), 1],
    B: MONTHS[month - 1],
    b: MONTHS[month - 1]?.slice(0, 3),
    A: WEEKDAYS[weekday],
    a: WEEKDAYS[weekday]?.slice(0, 3),
    p: hour < 12 ? 'AM' : 'PM',
    P: hour < 12 ? 'am' : 'pm',
    z: formatOffset(time.offset, ''),
    ':z': formatOffset(time.offset, ':'),
    Z: time.offset === undefined ? '' : `UTC${formatOffset(time.offset || undefined, ':')}`,
    '%': '%',
  };
  return fields[code];
}

export function strftime(time: DateTime, format: string): string {
  return expandShorthands(format).replace(/%([-_0^]?)(:z|[a-zA-Z%])/g, (written, flag: string, code: string) => {
    const value = field(time, code) ?? written;
    if (typeof value === 'string') return flag === '^' ? value.toUpperCase() : value;
    const [number, width, filler = '0'] = value;
    return String(number).padStart(flag === '-' ? 0 : width, flag === '_' ? ' ' : flag === '0' ? '0' : filler);
  });
}

const anyOf = (names: readonly string[], length?: number): string =>
  names.map((name) => name.slice(0, length)).join('|');
const DAY_PATTERN = '3[01]|[12]\\d|0?[1-9]| [1-9]';
const PATTERNS: Readonly<Record<string, string>> = {
  Y: '\\d{4}',
  y: '\\d\\d',
  m: '1[0-2]|0?[1-9]',
  d: DAY_PATTERN,
  e: DAY_PATTERN,
  j: '\\d{1,3}',
  H: '2[0-3]|[01]?\\d',
  I: '1[0-2]|0?[1-9]',
  M: '[0-5]?\\d',
  S: '[0-5]?\\d',
  f: '\\d{1,6}',
  p: 'am|pm',
  z: 'Z|[-+]\\d\\d:?[0-5]\\d',
  Z: 'UTC|GMT',
  B: anyOf(MONTHS),
  b: anyOf(MONTHS, 3),
  A: anyOf(WEEKDAYS),
  a: anyOf(WEEKDAYS, 3),
  '%': '%',
};

function readOffset(text: string): number {
  const minutes = Number(text.slice(1, 3)) * 60 + (text.length > 1 ? Number(text.slice(-2)) : 0);
  return text.startsWith('-') ? 0 - minutes : minutes;
}

export function strptime(text: string, format: string): DateTime {
  const codes: string[] = [];
  const source = expandShorthands(format).replace(/%([^]?)|\s+|\W/g, (written, code?: string) => {
    if (code === undefined) return written.trim() === '' ? '\\s+' : `\\${written}`;
    codes.push(code);
    return `(${PATTERNS[code] ?? fail(`'${code}' is a bad directive in format '${format}'`)})`;
  });
  const found =
    new RegExp(`^${source}$`, 'i').exec(text) ?? fail(`time data '${text}' does not match format '${format}'`);
  const {
    Y,
    y,
    m,
    B,
    b = B,
    e,
    d = e,
    j,
    H,
    I,
    p,
    M,
    S,
    f = '',
    z,
  } = Object.fromEntries(codes.map((code, index) => [code, found[index + 1]]));
  const year = y ? Number(y) + (Number(y) < 69 ? 2000 : 1900) : Number(Y ?? 1900);
  const month = b ? MONTHS.findIndex((name) => name.toLowerCase().startsWith(b.toLowerCase())) + 1 : Number(m ?? 1);
  const hour = I ? (Number(I) % 12) + (p?.toLowerCase() === 'pm' ? 12 : 0) : Number(H ?? 0);
  const fields = [year, month, Number(d ?? 1), hour, Number(M ?? 0), Number(S ?? 0), Number(f.padEnd(6, '0'))];
  return DateTime.of(fields, z ? readOffset(z) : undefined).plus(j ? (Number(j) - 1) * DAY * 1000 : 0);
}
