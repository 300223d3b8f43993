import { type Dict, dictFrom, dictGet, isDict, type Value } from '../values.ts';

export function asDict(value: Value | undefined): Dict {
  return isDict(value) ? value : {};
}

export function asList(value: Value | undefined): Value[] {
  return Array.isArray(value) ? value : [];
}

export function asText(value: Value | undefined): string {
  return typeof value === 'string' ? value : '';
}

/** JSON with sorted keys and Helm's numbers, which are all floats: equal text means equal values. */
export function canonical(value: Value | undefined): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`;
  if (!isDict(value)) return JSON.stringify(typeof value === 'bigint' ? Number(value) : (value ?? null));
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`).join(',')}}`;
}

/** Maps are merged at every depth; anything else in `over` wins, a null too. */
export function mergeValues(base: Dict, over: Dict): Dict {
  const merged = Object.entries(over).map(([key, value]): [string, Value] => {
    const under = dictGet(base, key);
    return [key, isDict(under) && isDict(value) ? mergeValues(under, value) : value];
  });
  return dictFrom([...Object.entries(base), ...merged]);
}

/** As `mergeValues`, but a null in `over` removes what `base` has there. Helm does this to a chart's defaults. */
export function coalesceValues(base: Dict, over: Dict): Dict {
  const kept = Object.entries(base).filter(([key]) => !Object.hasOwn(over, key));
  const given = Object.entries(over).flatMap(([key, value]): [string, Value][] => {
    const under = dictGet(base, key);
    if (value === null && under !== undefined) return [];
    return [[key, isDict(under) && isDict(value) ? coalesceValues(under, value) : value]];
  });
  return dictFrom([...kept, ...given]);
}

export type Path = readonly (string | number)[];

/** Every scalar and empty container, with its path. */
export function leaves(value: Value, path: Path = []): [Path, Value][] {
  const children = Array.isArray(value) ? [...value.entries()] : isDict(value) ? Object.entries(value) : [];
  if (children.length === 0) return [[path, value]];
  return children.flatMap(([key, child]: [string | number, Value]) => leaves(child, [...path, key]));
}

/** A path as `--set` spells it. */
export function formatPath(path: Path): string {
  return path
    .map((key, index) => {
      if (typeof key === 'number') return `[${key}]`;
      return (index === 0 ? '' : '.') + key.replace(/[\\.,=[]/g, '\\$&');
    })
    .join('');
}
