import { ModuleError } from '../errors.ts';
import { pythonStr } from '../python/repr.ts';
import type { Value } from '../values.ts';

export const PERMISSION_BITS = 0o7777;

const classes = {
  u: { shift: 6, special: 0o4000, letter: 's' },
  g: { shift: 3, special: 0o2000, letter: 's' },
  o: { shift: 0, special: 0o1000, letter: 't' },
} as const;
type Who = keyof typeof classes;

/** The read, write and execute bits that one letter stands for, given the mode so far. */
function bitsOf(letter: string, mode: number, isFolder: boolean): number {
  if (letter in classes) return (mode >> classes[letter as Who].shift) & 7;
  if (letter === 'X') return isFolder || mode & 0o111 ? 1 : 0;
  return { r: 4, w: 2, x: 1 }[letter] ?? 0;
}

function applyClause(clause: string, start: number, isFolder: boolean): number {
  const [, who, operations] = /^([ugoa]*)((?:[-+=][rwxXstugo]*)+)$/.exec(clause) ?? [];
  if (who === undefined || operations === undefined) {
    const details = `bad symbolic permission for mode: ${clause}`;
    throw new ModuleError('mode must be in octal or symbolic form', {
      result: { details },
      hint: 'Write it as "0644" or as u=rw,go=r.',
    });
  }
  const chosen = Object.entries(classes).filter(([name]) => who === '' || who.includes('a') || who.includes(name));
  const allowed = who === '' ? ~process.umask() : PERMISSION_BITS;
  let mode = start;
  for (const [, operator, letters = ''] of operations.matchAll(/([-+=])(\w*)/g)) {
    const access = letters.split('').reduce((bits, letter) => bits | bitsOf(letter, mode, isFolder), 0);
    for (const [, { shift, special, letter }] of chosen) {
      const bits = ((access << shift) & allowed) | (letters.includes(letter) ? special : 0);
      if (operator === '=') mode &= ~((7 << shift) | special);
      mode = operator === '-' ? mode & ~bits : mode | bits;
    }
  }
  return mode;
}

/** The bits that a `mode` option asks for: a number, octal digits, or chmod's clauses applied to `current`. */
export function resolveMode(mode: Value, current: number, isFolder: boolean): number {
  const text = pythonStr(mode).trim();
  const octal = /^(?:0o)?([0-7]+)$/.exec(text)?.[1];
  const bits = Number.isInteger(mode) ? Number(mode) : octal === undefined ? undefined : Number.parseInt(octal, 8);
  if (bits === undefined) {
    return text
      .split(',')
      .filter(Boolean)
      .reduce((sofar, clause) => applyClause(clause, sofar, isFolder), current & PERMISSION_BITS);
  }
  if (bits !== (bits & PERMISSION_BITS)) {
    throw new ModuleError('Invalid mode supplied, only permission info is allowed', { result: { details: bits } });
  }
  return bits;
}

/** `0644`, and `02755` with a special bit. */
export function formatMode(mode: number): string {
  return `0${(mode & PERMISSION_BITS).toString(8).padStart(3, '0')}`;
}
