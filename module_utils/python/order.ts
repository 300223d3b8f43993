import type { Scalar } from '../values.ts';

/** Orders by code point, as Python does. JavaScript's `<` puts characters beyond U+FFFF too early. */
export function compareText(left: string, right: string): number {
  if (left === right) return 0;
  let index = 0;
  while (left.charCodeAt(index) === right.charCodeAt(index)) index++;
  return (left.codePointAt(index) ?? -1) - (right.codePointAt(index) ?? -1);
}

/** Sorts a dict's entries by key. Gives `undefined` for a mixture of key types that Python cannot order. */
export function sortByKey<T>(entries: readonly [Scalar, T][]): [Scalar, T][] | undefined {
  if (entries.length < 2) return [...entries];
  if (entries.every(([key]) => typeof key === 'string')) {
    return entries.toSorted(([left], [right]) => compareText(left as string, right as string));
  }
  if (entries.some(([key]) => typeof key === 'string' || key === null)) return undefined;
  return entries.toSorted(([left], [right]) => Number(left) - Number(right));
}
