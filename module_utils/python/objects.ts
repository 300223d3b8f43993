/** A Python value that JSON has no form for, such as a datetime. It shows a template only what `attribute` gives. */
export abstract class PythonObject {
  abstract readonly typeName: string;

  abstract repr(): string;

  str(): string {
    return this.repr();
  }

  attribute(_name: string): unknown {
    return undefined;
  }
}

const tuples = new WeakSet<object>();

/** Marks a new array as a tuple, which prints, compares and formats differently from a list. */
export function tuple<T>(items: T[]): T[] {
  tuples.add(items);
  return items;
}

export function isTuple(value: unknown): boolean {
  return Array.isArray(value) && tuples.has(value);
}
