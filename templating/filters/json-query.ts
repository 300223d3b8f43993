import { errorMessage } from '../../module_utils/errors.ts';
import { Float, isDict, type Value } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { after, type Awaitable } from '../waiting.ts';

interface Library {
  compile(query: string): Node;
  search(data: unknown, query: string): unknown;
}

let jmespath: Library | undefined;

async function loadLibrary(): Promise<Library> {
  jmespath = (await import('jmespath')).default as unknown as Library;
  return jmespath;
}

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

interface Node {
  type: string;
  name?: string;
  value?: unknown;
  children?: (Node | number | null)[] | undefined;
}

const call = (name: string, ...children: Node[]): Node => ({ type: 'Function', name, children });
const isNode = (part: unknown): part is Node => isDict(part) && 'type' in part;

/** The library follows JavaScript where the standard differs: it has null below every number, and sorts numbers as text. */
function toStandard(node: Node): Node {
  if (node.type === 'Literal') return node;
  const children = node.children?.map((child) => (isNode(child) ? toStandard(child) : child));
  const operands = children?.filter(isNode) ?? [];
  if (node.type === 'Comparator' && node.name !== 'EQ' && node.name !== 'NE') {
    const unordered: Node = { type: 'Literal', value: Number.NaN };
    return { ...node, children: operands.map((operand) => call('not_null', operand, unordered)) };
  }
  if (node.type === 'Function' && node.name === 'sort') {
    return call('sort_by', ...operands, { type: 'ExpressionReference', children: [{ type: 'Current' }] });
  }
  return { ...node, children, value: isNode(node.value) ? toStandard(node.value) : node.value };
}

export function jsonQuery(data: Value, query: string): Awaitable<Value> {
  return after(jmespath ?? loadLibrary(), (library) => search(library, data, query));
}

function search(library: Library, data: Value, query: string): Value {
  const originals = new Map<unknown, Value>();
  const input = forLibrary(data, originals);
  try {
    // Only as the first argument of `map` does the library take a parsed query.
    const parsed = { ...toStandard(library.compile(query)), jmespathType: 'Expref' };
    return fromLibrary(library.search({ parsed, inputs: [input] }, 'map(parsed, inputs)[0]'), originals);
  } catch (error) {
    return fail(`JMESPath error in '${query}': ${errorMessage(error)}`);
  }
}
