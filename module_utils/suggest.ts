import { distance } from 'fastest-levenshtein';

/** The candidate that `name` is most likely a slip for, if any is close enough. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(name.length / 3)) + 1;
  for (const candidate of candidates) {
    const apart = distance(name.toLowerCase(), candidate.toLowerCase());
    if (apart < bestDistance && apart < name.length) [best, bestDistance] = [candidate, apart];
  }
  return best;
}

/** A hint for an error, or `undefined` when nothing is close. */
export function didYouMean(name: string, candidates: Iterable<string>): string | undefined {
  const match = nearest(name, candidates);
  return match === undefined ? undefined : `Did you mean '${match}'?`;
}
