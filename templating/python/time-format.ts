/** `strftime`, in the C locale. */
import { expandShorthands, MONTHS, WEEKDAYS } from '../../module_utils/python/strptime.ts';
import type { DateTime } from './datetime.ts';

const DAY = 86_400_000;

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
