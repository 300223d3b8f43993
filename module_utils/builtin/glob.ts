import { readdirSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { statsOf } from './paths.ts';

function translate(token: string): string {
  if (token === '*') return '.*';
  if (token === '?') return '.';
  if (token.length === 1) return token.replace(/\W/, '\\$&');
  const members = token.slice(1, -1).replace(/[\\\]^]/g, '\\$&');
  // A backward range matches nothing in a shell pattern, and is an error in a regular expression.
  const ordered = members.replace(/([^\\])-([^\\])/g, (range, from: string, to: string) => (from <= to ? range : ''));
  return `[${ordered.replace(/^!/, '^')}]`;
}

/** Python's `fnmatch`: `*`, `?` and `[a-z]`, where `*` also matches a slash. */
export function matchesGlob(name: string, pattern: string): boolean {
  const source = pattern.replace(/\*+/g, '*').replace(/\[!?\]?[^\]]*\](?<!\[!?\])|./gs, translate);
  return new RegExp(`^${source}$`, 's').test(name);
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Python's `glob`, as absolute paths. A wildcard does not match a leading dot. */
export function expandGlob(pattern: string, cwd: string): string[] {
  let paths = [isAbsolute(pattern) ? '/' : cwd];
  for (const part of pattern.split('/')) {
    const matches = (name: string): boolean =>
      (part.startsWith('.') || !name.startsWith('.')) && matchesGlob(name, part);
    paths = paths.flatMap((path) =>
      (/[*?[]/.test(part) ? namesIn(path).filter(matches) : [part]).map((name) => join(path, name)),
    );
  }
  return paths.filter((path) => statsOf(path));
}
