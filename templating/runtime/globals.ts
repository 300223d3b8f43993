import { limits } from '../../module_utils/limits.ts';
import { tuple } from '../../module_utils/python/objects.ts';
import { dictFrom } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { callLookup } from '../lookups/call.ts';
import { OMIT_TEXT } from '../older/omit.ts';
import { pastLimit } from '../python/bounds.ts';
import { entriesFrom } from '../python/collection-methods.ts';
import { DateTime } from '../python/datetime.ts';
import { Callable, Library } from '../python/functions.ts';
import { missing, OMIT } from '../python/markers.ts';
import { asInteger } from '../python/numbers.ts';
import { asMapping, asText, iterate, type Mapping, toText, truthy } from '../python/protocols.ts';
import { strftime } from '../python/time-format.ts';
import { blocksOf } from './blocks.ts';
import type { Frame } from './frame.ts';
import { Namespace } from './namespace.ts';
import { asRange } from './finalize.ts';

function cycler(items: readonly unknown[]): Namespace {
  if (items.length === 0) fail('at least one item has to be provided');
  let position = 0;
  const attributes: Mapping = { items: tuple([...items]), current: items[0] };
  const moveTo = (next: number): unknown => {
    const { current } = attributes;
    position = next % items.length;
    attributes.current = items[position];
    return current;
  };
  attributes.next = new Callable('next', () => moveTo(position + 1));
  attributes.reset = new Callable('reset', () => {
    moveTo(0);
    return null;
  });
  return new Namespace(attributes);
}

const functions = new Library(() => [
  {
    'range(start, stop?, step?)'(first, second, by = 1) {
      const [start, stop] = second === undefined ? [0, asInteger(first)] : [asInteger(first), asInteger(second)];
      const step = asInteger(by) || fail('range() arg 3 must not be zero');
      const length = Math.ceil((stop - start) / step);
      if (length > limits.rangeLength) pastLimit('The length of a range()', limits.rangeLength);
      const items: number[] = [];
      for (let index = 0; index < length; index++) items.push(start + index * step);
      this.evaluation.step(items.length / 2);
      return asRange(items);
    },
    'dict(__source?, **keywords)': (source, keywords) => dictFrom(entriesFrom(source, keywords)),
    'namespace(__source?, **keywords)': (source, keywords) => new Namespace(dictFrom(entriesFrom(source, keywords))),
    'cycler(*items)': (items) => cycler(iterate(items)),
    'joiner(sep?)'(separator = ', ') {
      let calls = 0;
      return new Callable('joiner', () => (calls++ === 0 ? '' : separator));
    },
    'undef(hint?)': (hint = null) =>
      missing(hint === null ? 'Mandatory variable has not been overridden' : toText(hint)),
    'now(utc?, fmt?)'(utc = false, format = null) {
      this.evaluation.beforeRead('run-time', 'the time');
      const time = DateTime.at(this.evaluation.environment.context.clock.now() / 1000, truthy(utc));
      return truthy(format) ? strftime(time, asText(format)) : time;
    },
    'lookup(__name, *terms, **options)'(name, terms, options) {
      return callLookup(this, asText(name), iterate(terms), asMapping(options));
    },
    'query|q(__name, *terms, **options)'(name, terms, options) {
      return callLookup(this, asText(name), iterate(terms), { ...asMapping(options), wantlist: true });
    },
  },
]);

export function isGlobal(name: string): boolean {
  return name === 'omit' || name === 'vars' || functions.find(name) !== undefined;
}

function findGlobal(name: string, frame: Frame): unknown {
  if (name === 'omit') return frame.scope.older ? OMIT_TEXT : OMIT;
  if (name === 'vars') return frame.scope.asDict();
  if (name === 'self') return blocksOf(frame);
  const invoke = functions.find(name);
  return invoke && new Callable(name, invoke);
}

/** A local name, or else a variable, or else a global. Gives a promise if the variable has to wait. */
export function resolveName(frame: Frame, name: string): unknown {
  let value = frame.local(name);
  if (value === undefined) value = frame.scope.read(name);
  if (value !== undefined) return value;
  const candidates = (): string[] => [...frame.localNames(), ...frame.scope.variables.names()];
  return findGlobal(name, frame) ?? missing(`'${name}' is undefined`, name, candidates);
}
