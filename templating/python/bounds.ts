import { limits } from '../../module_utils/limits.ts';
import { LimitFault } from '../errors.ts';

/** Loop passes, macro calls and variable renderings in one evaluation, and the items of one value. */
export const MOST_STEPS = 5_000_000;
/** The size of an integer that `*` or `**` may make. */
export const MOST_BITS = 100_000;

export function pastLimit(what: string, limit: number | string): never {
  throw new LimitFault(`${what} is past the limit of ${limit.toLocaleString('en')}`);
}

export function checkTextLength(length: number): void {
  const limit = limits.templateOutputLength;
  if (length > limit) pastLimit('The length of the output', `${limit / 1024 / 1024} MiB`);
}

export function checkItemCount(count: number): void {
  if (count > MOST_STEPS) pastLimit('The number of items', MOST_STEPS);
}

export function repeatText(text: string, times: number): string {
  checkTextLength(text.length * times);
  return times > 0 && text !== '' ? text.repeat(times) : '';
}

export function joinText(parts: readonly string[], separator = ''): string {
  checkTextLength(parts.reduce((sum, part) => sum + part.length + separator.length, 0));
  return parts.join(separator);
}
