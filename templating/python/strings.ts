/** The operations of Python's `str` that both methods and filters use. */
import { SPACE_CHARACTERS } from '../../module_utils/python/regex-syntax.ts';
import { fail } from '../errors.ts';
import { checkItemCount, joinText, MOST_STEPS, repeatText } from './bounds.ts';
import { asInteger } from './numbers.ts';
import { asText, lengthOf } from './protocols.ts';

const SPACE = new RegExp(`[${SPACE_CHARACTERS}]`);
const SPACES = new RegExp(`[${SPACE_CHARACTERS}]+`);
const LINE_ENDS = new RegExp(`(\\r\\n|[${'\\n-\\r\\x1c-\\x1e\\x85\\u2028\\u2029'}])`);

export function strip(text: string, set: unknown, side: 'left' | 'right' | 'both' = 'both'): string {
  const stripped = (character: string): boolean =>
    set === null ? SPACE.test(character) : asText(set).includes(character);
  let [start, end] = [0, text.length];
  while (side !== 'right' && start < end && stripped(text.charAt(start))) start++;
  while (side !== 'left' && end > start && stripped(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

/** Splits with a bound on the number of parts, which take far more memory than their text. */
export function cut(text: string, separator: string | RegExp): string[] {
  const parts = text.split(separator, MOST_STEPS + 1);
  checkItemCount(parts.length);
  return parts;
}

export function split(text: string, separator: unknown, most: unknown): string[] {
  const limit = asInteger(most) < 0 ? Number.POSITIVE_INFINITY : asInteger(most);
  if (separator === null) {
    const words = cut(text, SPACES).filter((word) => word !== '');
    if (words.length <= limit) return words;
    const taken = words.slice(0, limit);
    const end = taken.reduce((offset, word) => text.indexOf(word, offset) + word.length, 0);
    return [...taken, strip(text.slice(end), null, 'left')];
  }
  const parts = cut(text, asText(separator) || fail('empty separator'));
  return parts.length > limit ? [...parts.slice(0, limit), parts.slice(limit).join(asText(separator))] : parts;
}

export function reverseText(text: string): string {
  return Array.from(text).reverse().join('');
}

export function splitLines(text: string, keepEnds = false): string[] {
  const parts = cut(text, LINE_ENDS);
  const lines = parts.flatMap((part, index) => (index % 2 ? [] : [keepEnds ? part + (parts[index + 1] ?? '') : part]));
  return parts.at(-1) === '' ? lines.slice(0, -1) : lines;
}

export function replace(text: string, old: string, replacement: string, count: number): string {
  const parts = old === '' ? ['', ...cut(text, /(?:)/u).filter(Boolean), ''] : cut(text, old);
  if (count < 0 || count >= parts.length - 1) return joinText(parts, replacement);
  return joinText(parts.slice(0, count + 1), replacement) + old + parts.slice(count + 1).join(old);
}

export function capitalize(text: string): string {
  return text.toLowerCase().replace(/^[^]/u, (first) => first.toUpperCase());
}

export function center(text: string, width: number, fill = ' '): string {
  const room = width - lengthOf(text);
  const before = Math.floor(room / 2) + (room & width & 1);
  return room > 0 ? repeatText(fill, before) + text + repeatText(fill, room - before) : text;
}

export function isLower(text: string): boolean {
  return text === text.toLowerCase() && text !== text.toUpperCase();
}

export function isUpper(text: string): boolean {
  return text === text.toUpperCase() && text !== text.toLowerCase();
}
