import { errorMessage, RunbookError } from '../errors.ts';
import { limits } from '../limits.ts';
import { CONTROL_ESCAPES, translateRegex } from './regex-syntax.ts';

export interface RegexOptions {
  readonly ignoreCase?: boolean | undefined;
  readonly multiline?: boolean | undefined;
  readonly dotAll?: boolean | undefined;
}

export interface RegexMatch {
  readonly text: string;
  readonly start: number;
  readonly end: number;
  /** Group 1 first. A group that took no part is `undefined`. */
  readonly groups: readonly (string | undefined)[];
  /** By number, 0 being the whole match, or by name. Throws when the pattern has no such group. */
  group(key: number | string): string | undefined;
}

/** A pattern with the syntax and the methods of Python's `re`. */
export interface Regex {
  search(text: string): RegexMatch | undefined;
  /** Only at the start of the text. */
  match(text: string): RegexMatch | undefined;
  fullMatch(text: string): RegexMatch | undefined;
  findAll(text: string): RegexMatch[];
  /** `re.subn`. A `count` of 0 replaces every match. */
  replace(text: string, replacement: string, count?: number): { text: string; count: number };
}

const ANCHORS = { anywhere: ['', ''], start: ['^', ''], whole: ['^', '$'] } as const;
const MOST_MATCHES = 500_000;
const CACHED_PATTERNS = 500;
const cache = new Map<string, Regex>();

function build(pattern: string, flags: string): Regex {
  const { groupCount, groupNames } = translateRegex(pattern, flags, true);
  const variants = new Map<string, RegExp>();

  function variant(text: string, anchor: keyof typeof ANCHORS): RegExp {
    const ascii = !/[\u0080-\uffff]/.test(text);
    let compiled = variants.get(anchor + ascii);
    if (!compiled) {
      const { source, ignoreCase } = translateRegex(pattern, flags, ascii);
      try {
        compiled = new RegExp(`${ANCHORS[anchor][0]}(?:${source})${ANCHORS[anchor][1]}`, ignoreCase ? 'giu' : 'gu');
      } catch (cause) {
        const reason = errorMessage(cause).split(': ').at(-1)?.toLowerCase();
        throw new RunbookError(`Invalid regular expression '${pattern}': ${reason}`, { cause });
      }
      variants.set(anchor + ascii, compiled);
    }
    compiled.lastIndex = 0;
    return compiled;
  }

  function toMatch(found: RegExpExecArray): RegexMatch {
    const groups = Array.from({ length: groupCount }, (_, index) => found.groups?.[`g${index + 1}`]);
    const group = (key: number | string): string | undefined => {
      const number = typeof key === 'number' || /^\d+$/.test(key) ? Number(key) : groupNames.get(key);
      if (number === undefined || number > groupCount) throw new RunbookError(`invalid group reference ${key}`);
      return number === 0 ? found[0] : groups[number - 1];
    };
    return { text: found[0], start: found.index, end: found.index + found[0].length, groups, group };
  }

  const first = (anchor: keyof typeof ANCHORS) => (text: string) => {
    const found = variant(text, anchor).exec(text);
    return found ? toMatch(found) : undefined;
  };
  const findAll = (text: string): RegexMatch[] =>
    Array.from(text.matchAll(variant(text, 'anywhere')), (found, index) => {
      if (index >= MOST_MATCHES) throw new RunbookError(`The number of matches is past the limit of ${MOST_MATCHES}`);
      return toMatch(found);
    });

  variant('', 'anywhere');
  return {
    search: first('anywhere'),
    match: first('start'),
    fullMatch: first('whole'),
    findAll,
    replace(text, replacement, count = 0) {
      const matches = findAll(text).slice(0, count === 0 ? undefined : Math.max(count, 0));
      let result = '';
      let copied = 0;
      for (const match of matches) {
        result += text.slice(copied, match.start) + expandReplacement(match, replacement);
        copied = match.end;
        if (result.length > limits.templateOutputLength)
          throw new RunbookError('The replaced text is past the size limit');
      }
      return { text: result + text.slice(copied), count: matches.length };
    },
  };
}

/** Throws a `RunbookError` for a pattern that is not valid. */
export function compileRegex(pattern: string, options: RegexOptions = {}): Regex {
  const flags = `${options.ignoreCase ? 'i' : ''}${options.multiline ? 'm' : ''}${options.dotAll ? 's' : ''}`;
  const key = `${flags}/${pattern}`;
  let regex = cache.get(key);
  if (!regex) {
    if (cache.size >= CACHED_PATTERNS) cache.clear();
    regex = build(pattern, flags);
    cache.set(key, regex);
  }
  return regex;
}

/** `match.expand`: fills in `\1`, `\g<name>` and escapes such as `\n`. */
export function expandReplacement(match: RegexMatch, replacement: string): string {
  const escapes = /\\(?:g<([^>]*)>|(0[0-7]{0,2}|[0-7]{3})|(\d\d?)|([^]?))/g;
  return replacement.replace(escapes, (written, name?: string, octal?: string, number?: string, other?: string) => {
    if (octal) return String.fromCharCode(Number.parseInt(octal, 8));
    if (other === undefined) return match.group(name ?? number ?? '') ?? '';
    if (other === '\\') return other;
    const control = CONTROL_ESCAPES[other];
    if (!control && /^[a-z]?$/i.test(other)) throw new RunbookError(`bad escape ${written} in the replacement`);
    return control ?? written;
  });
}

/** `re.escape`. */
export function escapeRegex(text: string): string {
  return text.replace(/[()[\]{}?*+\-|^$\\.&~# \t\n\r\v\f]/g, '\\$&');
}
