/** `text % values` and `text.format(...)`. */
import { isTuple } from '../../module_utils/python/objects.ts';
import { floatRepr, hexEscape, pythonRepr } from '../../module_utils/python/repr.ts';
import { dictGet } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { checkTextLength, repeatText } from './bounds.ts';
import { DateTime } from './datetime.ts';
import { defined } from './markers.ts';
import { asInteger, asNumber, isInteger, isNumeric, MOST_DIGITS, type Numeric, toFixed, truncate } from './numbers.ts';
import { asMapping, isList, isMapping, lengthOf, type Mapping, toText, typeName } from './protocols.ts';
import { strftime } from './time-format.ts';

interface Spec {
  readonly fill: string;
  readonly align: string | undefined;
  readonly sign: string;
  readonly alternate: boolean;
  readonly width: number;
  readonly grouping: string;
  readonly precision: number | undefined;
  readonly type: string;
}

const RADIXES: Readonly<Record<string, number>> = { '': 10, d: 10, n: 10, b: 2, o: 8, x: 16, X: 16 };

function scientific(size: number, digits: number): string {
  const [exact = '', power = ''] = size.toExponential(MOST_DIGITS).split('e');
  const mantissa = /^50*$/.test(exact.slice(digits + 2)) && /[02468]\.?$/.test(exact.slice(0, digits + 2));
  const text = mantissa ? `${exact.slice(0, digits + 2).replace(/\.$/, '')}e${power}` : size.toExponential(digits);
  return text.replace(/e([+-])(\d)$/, 'e$10$2');
}

function floatDigits(size: number, { type, precision, alternate }: Spec): string {
  const kind = type.toLowerCase();
  if (!Number.isFinite(size) || (kind === '' && precision === undefined)) return floatRepr(size);
  if (kind === 'f') return toFixed(size, precision ?? 6);
  if (kind === '%') return `${toFixed(size * 100, precision ?? 6)}%`;
  if (kind === 'e') return scientific(size, precision ?? 6);
  const digits = Math.max(precision ?? 6, 1);
  const rounded = scientific(size, digits - 1);
  const power = Number(rounded.split('e')[1]);
  const text = power < -4 || power >= (kind === '' ? digits - 1 : digits) ? rounded : toFixed(size, digits - 1 - power);
  const trimmed = alternate ? text : text.replace(/(?:\.0*|(\.\d*?)0+)(e|$)/, '$1$2');
  return kind === '' && /^\d+$/.test(trimmed) ? `${trimmed}.0` : trimmed;
}

function pad(prefix: string, body: string, spec: Spec, align: string): string {
  const room = spec.width - lengthOf(prefix + body);
  const before = align === '<' ? 0 : align === '^' ? Math.floor(room / 2) : room;
  const left = repeatText(spec.fill, before);
  return (align === '=' ? prefix + left : left + prefix) + body + repeatText(spec.fill, room - before);
}

function formatNumber(value: Numeric, spec: Spec): string {
  const radix = isInteger(value) ? RADIXES[spec.type] : undefined;
  let prefix = Number(value) < 0 || Object.is(Number(value), -0) ? '-' : spec.sign.replace('-', '');
  let body: string;
  if (isInteger(value) && radix) {
    body = BigInt(value).toString(radix).replace('-', '');
    body = repeatText('0', (spec.precision ?? 0) - body.length) + body;
    if (spec.alternate && radix !== 10) prefix += `0${spec.type}`;
  } else if (/^[eEfFgGn%]?$/.test(spec.type)) {
    body = floatDigits(Math.abs(Number(value)), spec);
  } else {
    return fail(`Unknown format code '${spec.type}' for object of type '${typeName(value)}'`);
  }
  if (spec.grouping) {
    const groups = radix && radix !== 10 ? /\B(?=(?:\w{4})+$)/g : /\B(?=(?:\d{3})+$)/g;
    body = body.replace(radix ? /\w+/ : /^\d+/, (whole) => whole.replace(groups, spec.grouping));
  }
  return pad(prefix, /[A-Z]/.test(spec.type) ? body.toUpperCase() : body, spec, spec.align ?? '>');
}

function formatText(text: string, spec: Spec, align: string): string {
  return pad('', spec.precision === undefined ? text : Array.from(text).slice(0, spec.precision).join(''), spec, align);
}

function convert(value: unknown, conversion: string): string {
  const text = toText(value);
  if (conversion === 's') return text;
  return conversion === 'r' ? pythonRepr(value) : pythonRepr(value).replace(/[^ -~]/gu, hexEscape);
}

function percentField(
  value: unknown,
  flags: string,
  width: number,
  precision: number | undefined,
  type: string,
): string {
  const isText = 'srac'.includes(type);
  const left = flags.includes('-') || width < 0;
  const zeros = flags.includes('0') && !left && !isText;
  const spec: Spec = {
    fill: zeros ? '0' : ' ',
    align: left ? '<' : zeros ? '=' : '>',
    sign: flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '',
    alternate: flags.includes('#'),
    width: Math.abs(width),
    grouping: '',
    precision,
    type: type.replace(/[iu]/, 'd'),
  };
  if (type === 'c')
    return formatText(
      typeof value === 'string' ? value : String.fromCodePoint(asInteger(value)),
      spec,
      left ? '<' : '>',
    );
  if (isText) return formatText(convert(value, type), spec, left ? '<' : '>');
  if (!/[diuoxXeEfFgG]/.test(type)) return fail(`unsupported format character '${type}'`);
  if (!isNumeric(value)) return fail(`%${type} format: a real number is required, not ${typeName(value)}`);
  return formatNumber(spec.type === 'd' && !isInteger(value) ? truncate(asNumber(value)) : value, spec);
}

export function percentFormat(template: string, values: unknown): string {
  const queue = isTuple(values) ? (values as unknown[]) : [defined(values)];
  let used = 0;
  let length = 0;
  const next = (): unknown => (used < queue.length ? queue[used++] : fail('not enough arguments for format string'));
  const size = (written: string): number => (written === '*' ? asInteger(next()) : Number(written));
  const fields = /%(?:\(([^)]*)\))?([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?[hlL]?([^]?)/g;
  const text = template.replace(
    fields,
    (written, key: string | undefined, flags: string, width: string, precision: string | undefined, type: string) => {
      if (written === '%%') return '%';
      if (type === '') return fail('incomplete format');
      const sizes = [size(width), precision === undefined ? undefined : size(precision)] as const;
      const value = key === undefined ? next() : dictGet(asMapping(values), key);
      const field =
        value === undefined ? fail(`no key '${key}' to format`) : percentField(value, flags, ...sizes, type);
      length += field.length;
      checkTextLength(length);
      return field;
    },
  );
  const mayGoUnused = isMapping(values) || (isList(values) && !isTuple(values));
  return used < queue.length && !mayGoUnused ? fail('not all arguments converted during string formatting') : text;
}

/** `format(value, spec)`. */
function formatValue(value: unknown, written: string): string {
  if (written === '') return toText(value);
  if (value instanceof DateTime) return strftime(value, written);
  const parts = /^(?:([^])?([<>=^]))?([-+ ]?)(#?)(0?)(\d*)([,_]?)(?:\.(\d+))?([a-zA-Z%]?)$/u.exec(written);
  if (!parts) return fail(`Invalid format specifier '${written}'`);
  const [, fill, align, sign = '', alternate, zero, width, grouping = '', precision, type = ''] = parts;
  const spec: Spec = {
    fill: fill ?? (zero || ' '),
    align: align ?? (zero && isNumeric(value) ? '=' : undefined),
    sign,
    alternate: alternate === '#',
    width: Number(width),
    grouping,
    precision: precision === undefined ? undefined : Number(precision),
    type,
  };
  if (isInteger(value) && type === 'c') return formatText(String.fromCodePoint(Number(value)), spec, spec.align ?? '>');
  if (isInteger(value) && precision && RADIXES[type]) return fail('Precision not allowed in integer format specifier');
  if (isNumeric(value)) return formatNumber(value, spec);
  const fits = typeof value === 'string' && /^s?$/.test(sign + alternate + grouping + type) && align !== '=';
  return fits
    ? formatText(value, spec, align ?? '<')
    : fail(`Invalid format '${written}' for object of type '${typeName(value)}'`);
}

interface Access {
  readonly getAttribute: (target: unknown, name: string) => unknown;
  readonly getItem: (target: unknown, key: unknown) => unknown;
}

export function braceFormat(
  template: string,
  args: readonly unknown[],
  keywords: Mapping,
  { getAttribute, getItem }: Access,
): string {
  let automatic = 0;
  let length = 0;

  function field(path: string): unknown {
    const [head = ''] = path.split(/[.[]/, 1);
    let value = /^\d*$/.test(head) ? args[head === '' ? automatic++ : Number(head)] : dictGet(keywords, head);
    if (value === undefined) return fail(`format() has no value for {${head}}`);
    for (const [, name, key = ''] of path.slice(head.length).matchAll(/\.([^.[]+)|\[([^\]]*)\]/g)) {
      value = name ? getAttribute(value, name) : getItem(value, /^\d+$/.test(key) ? Number(key) : key);
    }
    return value;
  }

  function expand(text: string): string {
    const fields = /\{\{|\}\}|\{([^{}!:]*)(?:!([rsa]))?(?::((?:[^{}]|\{[^{}]*\})*))?\}|[{}]/g;
    return text.replace(fields, (written, path?: string, conversion?: string, spec?: string) => {
      if (path === undefined)
        return written.length === 2 ? written.charAt(0) : fail(`Single '${written}' encountered in format string`);
      const value = field(path);
      const formatted = formatValue(conversion ? convert(value, conversion) : value, expand(spec ?? ''));
      length += formatted.length;
      checkTextLength(length);
      return formatted;
    });
  }

  return expand(template);
}
