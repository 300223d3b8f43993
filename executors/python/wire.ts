/** Values as they travel to and from the worker: JSON, with a tag for what JSON loses. See runbook_worker/wire.py. */
import { isTuple, tuple } from '../../module_utils/python/objects.ts';
import {
  dictEntries,
  dictFrom,
  Float,
  isDict,
  makeFloat,
  makeInteger,
  type Scalar,
} from '../../module_utils/values.ts';
import { Tagged } from '../../module_utils/yaml/parse.ts';
import { DateTime, TimeDelta } from '../../templating/python/datetime.ts';
import { looksLikeTemplate, Template } from '../../templating/source.ts';

const TAG = '\0';

const tagged = (kind: string, content: unknown): object => ({ [TAG]: [kind, content] });

/** Only a `Template` arrives as something that Ansible will render. All other text is data. */
export function toWire(value: unknown): unknown {
  if (value instanceof Template) return tagged('template', value.text);
  if (value instanceof Float) return tagged('float', String(value.value));
  if (typeof value === 'bigint') return tagged('int', String(value));
  if (typeof value === 'number' && !Number.isFinite(value)) return tagged('float', String(value));
  if (value instanceof DateTime) return tagged(value.typeName, value.isoformat());
  if (value instanceof TimeDelta) return tagged('timedelta', value.microseconds);
  if (Array.isArray(value)) return isTuple(value) ? tagged('tuple', value.map(toWire)) : value.map(toWire);
  if (!isDict(value)) return value ?? null;
  const pairs = dictEntries(value).map(([key, item]) => [key, toWire(item)] as const);
  const isPlain = pairs.every(([key]) => typeof key === 'string' && key !== TAG && !/^\d+$/.test(key));
  return isPlain
    ? dictFrom(pairs)
    : tagged(
        'dict',
        pairs.map(([key, item]) => [toWire(key), item]),
      );
}

function toDateTime(text: string, typeName: 'datetime' | 'date'): DateTime {
  const [, wall = '', fraction = '0', sign, hours, minutes] =
    /^(.{10}(?:T.{8})?)(?:\.(\d+))?(?:([+-])(\d\d):(\d\d))?/.exec(text) ?? [];
  const offset = sign === undefined ? undefined : Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes));
  return new DateTime(Date.parse(typeName === 'date' ? wall : `${wall}Z`), Number(fraction), offset, typeName);
}

/**
 * - `data`: dates and tuples become text and lists, as in a task's result.
 * - `objects`: they are kept, for a template.
 * - `source`: as if read from a file, so that text is a template unless it is tagged `unsafe`.
 */
type Form = 'data' | 'objects' | 'source';

export function fromWire(value: unknown, form: Form): unknown {
  const inner = (item: unknown): unknown => fromWire(item, form);
  if (typeof value === 'string')
    return form === 'source' && looksLikeTemplate(value) ? new Tagged('unsafe', value) : value;
  if (Array.isArray(value)) return value.map(inner);
  if (!isDict(value)) return value;
  if (!Object.hasOwn(value, TAG)) return dictFrom(Object.entries(value).map(([key, item]) => [key, inner(item)]));
  const [kind, content] = value[TAG] as [string, never];
  switch (kind) {
    case 'float':
      return makeFloat(Number((content as string).replace('inf', 'Infinity')));
    case 'int':
      return makeInteger(BigInt(content));
    case 'dict':
      return dictFrom((content as unknown[][]).map(([key, item]) => [fromWire(key, 'data') as Scalar, inner(item)]));
    case 'tuple':
      return form === 'objects' ? tuple(inner(content) as unknown[]) : inner(content);
    case 'datetime':
    case 'date':
      return form === 'objects' ? toDateTime(content, kind) : content;
    case 'timedelta':
      return form === 'objects' ? new TimeDelta(content) : new TimeDelta(content).str();
    case 'vault':
      return new Tagged('vault', content);
    default:
      return content;
  }
}
