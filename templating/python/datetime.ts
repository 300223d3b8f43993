import { PythonObject } from '../../module_utils/python/objects.ts';
import { parseTime } from '../../module_utils/python/strptime.ts';
import { makeFloat } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { namedTuple } from './named-tuples.ts';
import { Library } from './functions.ts';
import { asInteger, asNumber, isNumeric } from './numbers.ts';
import { asMapping, asText } from './protocols.ts';
import { formatOffset, strftime } from './time-format.ts';

const SECOND = 1_000_000;
const DAY = 86_400 * SECOND;
const FIELDS = ['year', 'month', 'day', 'hour', 'minute', 'second', 'microsecond'];

export class TimeDelta extends PythonObject {
  readonly typeName = 'timedelta';
  readonly microseconds: number;

  constructor(microseconds: number) {
    super();
    this.microseconds = Math.round(microseconds) + 0;
  }

  override valueOf(): number {
    return this.microseconds;
  }

  #parts(): { days: number; seconds: number; microseconds: number } {
    const days = Math.floor(this.microseconds / DAY);
    const rest = this.microseconds - days * DAY;
    return { days, seconds: Math.floor(rest / SECOND), microseconds: rest % SECOND };
  }

  override attribute(name: string): unknown {
    return new Map(Object.entries(this.#parts())).get(name) ?? deltaMethods.method(this, name);
  }

  repr(): string {
    const given = Object.entries(this.#parts()).filter(([, value]) => value !== 0);
    return `datetime.timedelta(${given.map((part) => part.join('=')).join(', ') || 0})`;
  }

  override str(): string {
    const { days, seconds, microseconds } = this.#parts();
    const time = strftime(new DateTime(seconds * 1000, microseconds), microseconds ? '%-H:%M:%S.%f' : '%-H:%M:%S');
    return days === 0 ? time : `${days} day${Math.abs(days) === 1 ? '' : 's'}, ${time}`;
  }
}

export class DateTime extends PythonObject {
  readonly typeName: 'datetime' | 'date';
  /** The whole seconds on the wall clock, held in the UTC fields. */
  readonly wall: Date;
  readonly microsecond: number;
  /** Minutes east of UTC, or `undefined` for a time with no zone. */
  readonly offset: number | undefined;

  constructor(wallMilliseconds: number, microseconds = 0, offset?: number, typeName: 'datetime' | 'date' = 'datetime') {
    super();
    const carried = Math.floor(microseconds / SECOND);
    this.wall = new Date(wallMilliseconds + carried * 1000);
    this.microsecond = microseconds - carried * SECOND;
    this.offset = offset;
    this.typeName = typeName;
    if (!(this.wall.getUTCFullYear() >= 1 && this.wall.getUTCFullYear() <= 9999)) fail('date value out of range');
  }

  /** From year, month, day, hour, minute, second and microsecond. */
  static of(fields: readonly number[], offset?: number): DateTime {
    const [year = 1, month = 1, day = 1, hour = 0, minute = 0, second = 0, microsecond = 0] = fields;
    const midnight = new Date(0).setUTCFullYear(year, month - 1, day);
    const time = new DateTime(midnight + ((hour * 60 + minute) * 60 + second) * 1000, microsecond, offset);
    return time.fields().every((field, index) => field === (fields[index] ?? field))
      ? time
      : fail('the date does not exist');
  }

  /** What the clock shows at a moment, here or in UTC, with no zone attached. */
  static at(epochSeconds: number, utc: boolean): DateTime {
    const whole = Math.floor(epochSeconds) * 1000;
    const shift = utc ? 0 : new Date(whole).getTimezoneOffset() * 60_000;
    return new DateTime(whole - shift, Math.round((epochSeconds - whole / 1000) * SECOND));
  }

  fields(): number[] {
    const { wall } = this;
    const date = [wall.getUTCFullYear(), wall.getUTCMonth() + 1, wall.getUTCDate()];
    return [...date, wall.getUTCHours(), wall.getUTCMinutes(), wall.getUTCSeconds(), this.microsecond];
  }

  /** Seconds since the epoch. A time with no zone is taken as local. */
  timestamp(): number {
    const local = (): number => new Date(this.wall.toISOString().slice(0, -1)).getTime() * 1000 + this.microsecond;
    return (this.offset === undefined ? local() : this.valueOf()) / SECOND;
  }

  override valueOf(): number {
    return (this.wall.getTime() - (this.offset ?? 0) * 60_000) * 1000 + this.microsecond;
  }

  since(other: DateTime): TimeDelta {
    if ((this.offset === undefined) !== (other.offset === undefined))
      fail("can't mix offset-naive and offset-aware datetimes");
    return new TimeDelta(this.valueOf() - other.valueOf());
  }

  plus(microseconds: number): DateTime {
    return new DateTime(this.wall.getTime(), this.microsecond + microseconds, this.offset, this.typeName);
  }

  isoformat(separator = 'T', timespec = 'auto'): string {
    if (this.typeName === 'date') return strftime(this, '%F');
    const lengths = new Map([
      ['hours', 2],
      ['minutes', 5],
      ['seconds', 8],
      ['milliseconds', 12],
      ['microseconds', 15],
    ]);
    const length =
      timespec === 'auto' ? (this.microsecond ? 15 : 8) : (lengths.get(timespec) ?? fail('Unknown timespec value'));
    return strftime(this, '%F') + separator + strftime(this, '%T.%f').slice(0, length) + formatOffset(this.offset, ':');
  }

  override attribute(name: string): unknown {
    if (name === 'tzinfo') return strftime(this, '%Z') || null;
    return this.fields()[FIELDS.indexOf(name)] ?? dateMethods.method(this, name);
  }

  repr(): string {
    const fields = this.fields().join(', ');
    return `datetime.${this.typeName}(${fields.replace(this.typeName === 'date' ? /(?:, 0){4}$/ : /(?:, 0){1,2}$/, '')})`;
  }

  override str(): string {
    return this.isoformat(' ');
  }

  toJSON(): string {
    return this.isoformat();
  }
}

const deltaMethods = new Library<TimeDelta>(() => [
  { 'total_seconds(self)': (self) => makeFloat(self.microseconds / SECOND) },
]);

const dateMethods = new Library<DateTime>(() => [
  {
    'strftime(self, format)': (self, format) => strftime(self, asText(format)),
    'isoformat(self, sep?, timespec?)': (self, separator = 'T', timespec = 'auto') =>
      self.isoformat(asText(separator), asText(timespec)),
    'ctime(self)': (self) => strftime(self, '%c'),
    'timestamp(self)': (self) => makeFloat(self.timestamp()),
    'time(self)': (self) => strftime(self, self.microsecond ? '%T.%f' : '%T'),
    'isocalendar(self)': (self) =>
      namedTuple(['year', 'week', 'weekday'], strftime(self, '%G %V %u').split(' ').map(Number)),
    'fromtimestamp(self, timestamp)': (_, seconds) => DateTime.at(asNumber(seconds), false),
    'utcfromtimestamp(self, timestamp)': (_, seconds) => DateTime.at(asNumber(seconds), true),
    'strptime(self, text, format)': (_, text, format) => strptime(asText(text), asText(format)),
    'weekday(self)': (self) => (self.wall.getUTCDay() + 6) % 7,
    'isoweekday(self)': (self) => self.wall.getUTCDay() || 7,
    'date(self)': (self) => new DateTime(new Date(self.wall).setUTCHours(0, 0, 0), 0, undefined, 'date'),
    'utcoffset(self)': (self) => (self.offset === undefined ? null : new TimeDelta(self.offset * 60 * SECOND)),
    'astimezone(self)'(self) {
      const { wall, microsecond } = DateTime.at(self.timestamp(), false);
      return new DateTime(wall.getTime(), microsecond, -new Date(self.timestamp() * 1000).getTimezoneOffset());
    },
    'replace(self, tzinfo?, **fields)'(self, zone, changes) {
      const fields = self.fields();
      for (const [name, value] of Object.entries(asMapping(changes))) {
        fields[FIELDS.includes(name) ? FIELDS.indexOf(name) : fail(`a date has no field '${name}'`)] = asInteger(value);
      }
      if (zone !== undefined && zone !== null) fail('tzinfo can only be replaced with none');
      return DateTime.of(fields, zone === null ? undefined : self.offset);
    },
  },
]);

/** Gives `undefined` when the operator does not apply to the operands. */
export function dateArithmetic(operator: string, left: unknown, right: unknown): unknown {
  const sign = operator === '+' ? 1 : operator === '-' ? -1 : 0;
  if (left instanceof DateTime) {
    if (right instanceof DateTime && sign < 0) return left.since(right);
    return right instanceof TimeDelta && sign ? left.plus(sign * right.microseconds) : undefined;
  }
  if (!(left instanceof TimeDelta)) {
    return right instanceof TimeDelta && operator === '*' ? dateArithmetic('*', right, left) : undefined;
  }
  if (right instanceof DateTime) return sign > 0 ? right.plus(left.microseconds) : undefined;
  if (right instanceof TimeDelta && sign) return new TimeDelta(left.microseconds + sign * right.microseconds);
  if (isNumeric(right) && operator === '*') return new TimeDelta(left.microseconds * Number(right));
  if (operator !== '/' || !(isNumeric(right) || right instanceof TimeDelta)) return undefined;
  const quotient = left.microseconds / (Number(right) || fail('division by zero'));
  return right instanceof TimeDelta ? makeFloat(quotient) : new TimeDelta(quotient);
}

export function strptime(text: string, format: string): DateTime {
  const { fields, laterDays, offset } = parseTime(text, format, fail);
  return DateTime.of([...fields], offset).plus(laterDays * DAY);
}
