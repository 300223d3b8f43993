/** Filters for a value of any type: defaults, conversions, dates and chance. */
import { pythonType } from '../../module_utils/python/repr.ts';
import { errorMessage } from '../../module_utils/errors.ts';
import { makeInteger } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { findAttribute, noAttribute } from '../python/access.ts';
import { DateTime, strptime } from '../python/datetime.ts';
import type { Table } from '../python/functions.ts';
import { NOTHING, Undefined } from '../python/markers.ts';
import { asInteger, isInteger, isNumeric, parseFloatText } from '../python/numbers.ts';
import { asText, isIterable, iterate, toText, truthy } from '../python/protocols.ts';
import { choose, randomBelow, shuffled, generator } from '../python/random.ts';
import { strftime } from '../python/time-format.ts';
import { readEach } from '../waiting.ts';

export function isUndefined(value: unknown): boolean {
  return value instanceof Undefined || value === NOTHING;
}

function localZoneName(seconds: number): string {
  const parts = new Intl.DateTimeFormat('en-US', { timeZoneName: 'short' }).formatToParts(seconds * 1000);
  return parts.find((part) => part.type === 'timeZoneName')?.value ?? '';
}

export const valueFilters: Table = {
  'default|d(value, default_value?, boolean?)': (value, fallback = '', boolean = false) =>
    isUndefined(value) || (truthy(boolean) && !truthy(value)) ? fallback : value,
  'mandatory(a, msg?)'(value, message = null) {
    if (!(value instanceof Undefined)) return value;
    if (message !== null) return fail(toText(message));
    const name = /'[^']*'(?= is undefined)|(?<=has no attribute )'[^']*'/.exec(errorMessage(value.error()))?.[0];
    return fail(`Mandatory variable ${name ? `${name} ` : ''}not defined.`);
  },
  'ternary(value, true_val, false_val, none_val?)': (value, ifTrue, ifFalse, ifNone = null) =>
    value === null && ifNone !== null ? ifNone : truthy(value) ? ifTrue : ifFalse,
  'bool(value)': (value) =>
    typeof value === 'string'
      ? ['yes', 'on', 'true', '1'].includes(value.toLowerCase())
      : isNumeric(value) && Number(value) === 1,
  'string|safe(value)': toText,
  'list(value)': (value) => readEach(iterate(value), (item) => item),
  'type_debug(value)': pythonType,
  'attr(obj, name)': (value, name) => findAttribute(value, asText(name)) ?? noAttribute(value, name),
  'to_datetime(string, format?)': (text, format = '%Y-%m-%d %H:%M:%S') => strptime(asText(text), asText(format)),
  'strftime(string_format, second?, utc?)'(format, second = null, utc = false) {
    if (second === null) this.evaluation.beforeRead('run-time', 'the time');
    const given =
      second === null
        ? this.evaluation.environment.context.clock.now() / 1000
        : isNumeric(second)
          ? Number(second)
          : parseFloatText(toText(second));
    const seconds = given ?? fail(`Invalid value for epoch value (${toText(second)})`);
    const { wall, microsecond } = DateTime.at(seconds, truthy(utc));
    const offset = (wall.getTime() / 1000 - Math.floor(seconds)) / 60;
    const zoned = asText(format).replace(/%[%Z]/g, (code) =>
      code !== '%Z' ? code : truthy(utc) ? 'GMT' : localZoneName(seconds),
    );
    return strftime(new DateTime(wall.getTime(), microsecond, offset), zoned);
  },
  'random(end, start?, step?, seed?)'(end, start = null, step = null, seed = null) {
    if (seed === null) this.evaluation.beforeRead('run-time', 'a random value');
    const next = generator(seed);
    if (isInteger(end)) {
      const [from, by] = [BigInt(asInteger(start ?? 0)), BigInt(asInteger(step ?? 1) || 1)];
      const count = (BigInt(end) - from + by - (by > 0n ? 1n : -1n)) / by;
      return makeInteger(from + by * BigInt(randomBelow(next, count)));
    }
    if (!isIterable(end)) return fail('random can only be used on sequences and integers');
    if (truthy(start) || truthy(step)) return fail('start and step can only be used with integer values');
    return truthy(end) ? choose(next, iterate(end)) : fail('Cannot choose from an empty sequence');
  },
  'shuffle(mylist, seed?)'(items, seed = null) {
    if (!truthy(seed)) this.evaluation.beforeRead('run-time', 'a random value');
    return isIterable(items) ? shuffled(generator(truthy(seed) ? seed : null), iterate(items)) : items;
  },
};
