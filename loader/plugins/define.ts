import type { Lookup, UserFunction } from '../../templating/environment.ts';

/** Marks the default export of a file in `filters/`. Keyword arguments arrive as one last object. */
export function defineFilter(filter: UserFunction): UserFunction {
  return filter;
}

/** Marks the default export of a file in `lookups/`. It gives a list, with one item for each term as a rule. */
export function defineLookup(lookup: Lookup): Lookup {
  return lookup;
}
