import { tuple } from '../../module_utils/python/objects.ts';

const fieldNames = new WeakMap<object, readonly string[]>();

export function namedTuple(names: readonly string[], items: unknown[]): unknown[] {
  fieldNames.set(items, names);
  return tuple(items);
}

export function tupleField(items: readonly unknown[], name: string): unknown {
  return items[fieldNames.get(items)?.indexOf(name) ?? -1];
}
