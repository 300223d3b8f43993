import { errorMessage } from '../../module_utils/errors.ts';
import { Float, isDict, type Value } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { onDemand } from '../runtime/session.ts';

const jmespath = onDemand(async () => (await import('jmespath')).default);

// The library calls this one method on the objects that it compares and tests for emptiness.
const BARE = Object.create(null, { hasOwnProperty: { value: hasOwnKey, writable: true } }) as object;

function hasOwnKey(this: object, name: string): boolean {
  return Object.hasOwn(this, name);
}

/** Copies the data with no prototypes, as the library reads a field with a bare `value[name]`. */
function forLibrary(value: Value, originals: Map<unknown, Value>): unknown {
  if (value instanceof Float || typeof value === 'bigint') return Number(value);
  if (Array.isArray(value)) return value.map((item) => forLibrary(item, originals));
  if (!isDict(value)) return value;
  const copy = Object.create(BARE) as Record<string, unknown>;
  for (const [name, item] of Object.entries(value)) copy[name] = forLibrary(item, originals);
  originals.set(copy, value);
  return copy;
}

function fromLibrary(value: unknown, originals: Map<unknown, Value>): Value {
  if (value === undefined || typeof value === 'function' || value === Object.prototype) return null;
  if (typeof value !== 'object' || value === null) return value as Value;
  if (Array.isArray(value)) return value.map((item) => fromLibrary(item, originals));
  return (
    originals.get(value) ??
    Object.fromEntries(Object.entries(value).map(([name, item]) => [name, fromLibrary(item, originals)]))
  );
}

export function jsonQuery(data: Value, query: string): Value {
  const library = jmespath();
  const originals = new Map<unknown, Value>();
  const input = forLibrary(data, originals);
  try {
    return fromLibrary(library.search(input, query), originals);
  } catch (error) {
    return fail(`JMESPath error in '${query}': ${errorMessage(error)}`);
  }
}
