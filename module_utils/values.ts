/**
 * The one data model, shared by YAML, Jinja and modules. It is plain JSON, so API replies need no conversion, plus
 * what Python keeps and JSON loses: whole floats, large integers, and the type and order of integer-like keys.
 */

/** A float with no fraction, such as `1.0`. Any other float is a plain number. */
export class Float {
  readonly value: number;

  constructor(value: number) {
    this.value = value;
  }

  valueOf(): number {
    return this.value;
  }

  toJSON(): number {
    return this.value;
  }
}

/** A `bigint` is used only beyond the safe integer range. */
export type Scalar = null | boolean | number | bigint | string | Float;
export type Value = Scalar | Value[] | Dict;
export interface Dict {
  [key: string]: Value;
}

export function makeFloat(value: number): number | Float {
  return Number.isInteger(value) ? new Float(value) : value;
}

export function makeInteger(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

export function isDict(value: unknown): value is Dict {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

// JavaScript lists integer-like keys first and makes every key a string. Only dicts with such a key are in here.
const originalKeys = new WeakMap<object, Map<string, Scalar>>();

export function propertyName(key: Scalar): string {
  return typeof key === 'string' ? key : String(key instanceof Float ? key.value : key);
}

/** The keys in insertion order, each with its original type. */
export function dictKeys(dict: object): Scalar[] {
  const recorded = originalKeys.get(dict);
  if (!recorded) return Object.keys(dict);
  const kept = [...recorded].filter(([name]) => Object.hasOwn(dict, name)).map(([, key]) => key);
  return [...kept, ...Object.keys(dict).filter((name) => !recorded.has(name))];
}

export function dictEntries<T>(dict: Readonly<Record<string, T>>): [Scalar, T][] {
  return dictKeys(dict).map((key) => [key, dict[propertyName(key)] as T]);
}

/** Reads an own key, so that `constructor` and `__proto__` are data like any other name. */
export function dictGet<T>(dict: Readonly<Record<string, T>>, key: Scalar): T | undefined {
  const name = propertyName(key);
  return Object.hasOwn(dict, name) ? dict[name] : undefined;
}

/** Records the place and type of a key that is about to be added, and returns its property name. */
export function reserveKey(dict: object, key: Scalar): string {
  const name = propertyName(key);
  let recorded = originalKeys.get(dict);
  if (!recorded && (typeof key !== 'string' || /^\d+$/.test(key))) {
    recorded = new Map(Object.keys(dict).map((existing) => [existing, existing]));
    originalKeys.set(dict, recorded);
  }
  if (recorded && !Object.hasOwn(dict, name)) {
    recorded.delete(name);
    recorded.set(name, key);
  }
  return name;
}

export function dictSet<T>(dict: Record<string, T>, key: Scalar, value: T): void {
  const name = reserveKey(dict, key);
  if (name === '__proto__') {
    Object.defineProperty(dict, name, { value, enumerable: true, writable: true, configurable: true });
  } else {
    dict[name] = value;
  }
}

export function dictFrom<T>(entries: Iterable<readonly [Scalar, T]>): Record<string, T> {
  const dict: Record<string, T> = {};
  for (const [key, value] of entries) dictSet(dict, key, value);
  return dict;
}
