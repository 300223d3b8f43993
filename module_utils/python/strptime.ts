/** Python's `strptime`, in the C locale. */

export const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);
export const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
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

export function expandShorthands(format: string): string {
  return format.replace(/%([^])/g, (written, code: string) => SHORTHANDS[code] ?? written);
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

export interface ParsedTime {
  /** Year, month, day, hour, minute, second and microsecond. The month may have no such day. */
  readonly fields: readonly number[];
  /** The days that `%j` adds to them. */
  readonly laterDays: number;
  /** In minutes, if the text has one. */
  readonly offset: number | undefined;
}

export function parseTime(text: string, format: string, fail: (why: string) => never): ParsedTime {
  const codes: string[] = [];
  const source = expandShorthands(format).replace(/%([^]?)|\s+|\W/g, (written, code?: string) => {
    if (code === undefined) return written.trim() === '' ? '\\s+' : `\\${written}`;
    if (code !== '%' && codes.includes(code)) fail(`${written} is repeated in format '${format}'`);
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
  return { fields, laterDays: j ? Number(j) - 1 : 0, offset: z ? readOffset(z) : undefined };
}
