import { errorMessage, RunbookError } from '../errors.ts';
import { limits } from '../limits.ts';
import { worstCaseSteps } from './regex-cost.ts';
import { type Found, runSearch, type Stops } from './regex-run.ts';
import { CONTROL_ESCAPES, translateRegex } from './regex-syntax.ts';

export interface RegexOptions extends Stops {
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

type Awaitable<T> = T | Promise<T>;

const ANCHORS = { anywhere: ['', ''], start: ['^', ''], whole: ['^', '$'] } as const;
type Anchor = keyof typeof ANCHORS;

const MOST_MATCHES = 500_000;
const CACHED_PATTERNS = 500;
const cache = new Map<string, Compiled>();

interface Compiled {
  variant(anchor: Anchor, ascii: boolean): RegExp;
  readonly toMatch: (found: Found) => RegexMatch;
  readonly mostSteps: (length: number) => number;
}

function compile(pattern: string, flags: string): Compiled {
  const { groupCount, groupNames, source: asciiSource } = translateRegex(pattern, flags, true);
  const variants: Record<'ascii' | 'any', Partial<Record<Anchor, RegExp>>> = { ascii: {}, any: {} };

  function variant(anchor: Anchor, ascii: boolean): RegExp {
    let compiled = variants[ascii ? 'ascii' : 'any'][anchor];
    if (!compiled) {
      const { source, ignoreCase } = translateRegex(pattern, flags, ascii);
      try {
        compiled = new RegExp(`${ANCHORS[anchor][0]}(?:${source})${ANCHORS[anchor][1]}`, ignoreCase ? 'giu' : 'gu');
      } catch (cause) {
        const reason = errorMessage(cause).split(': ').at(-1)?.toLowerCase();
        throw new RunbookError(`Invalid regular expression '${pattern}': ${reason}`, { cause });
      }
      variants[ascii ? 'ascii' : 'any'][anchor] = compiled;
    }
    return compiled;
  }

  const properties = Array.from({ length: groupCount }, (_, index) => `g${index + 1}`);

  function toMatch({ text, start, groups: named }: Found): RegexMatch {
    const groups = properties.map((name) => named?.[name]);
    const group = (key: number | string): string | undefined => {
      const number = typeof key === 'number' || /^\d+$/.test(key) ? Number(key) : groupNames.get(key);
      if (number === undefined || number > groupCount) throw new RunbookError(`invalid group reference ${key}`);
      return number === 0 ? text : groups[number - 1];
    };
    return { text, start, end: start + text.length, groups, group };
  }

  variant('anywhere', true);
  return { variant, toMatch, mostSteps: worstCaseSteps(asciiSource) };
}

/** A pattern with the syntax and the methods of Python's `re`. A method gives a promise only if its search is slow. */
export class Regex {
  readonly #compiled: Compiled;
  readonly #stops: Stops;

  constructor(compiled: Compiled, stops: Stops) {
    this.#compiled = compiled;
    this.#stops = stops;
  }

  search(text: string): Awaitable<RegexMatch | undefined> {
    return this.#first(text, 'anywhere');
  }

  /** Only at the start of the text. */
  match(text: string): Awaitable<RegexMatch | undefined> {
    return this.#first(text, 'start');
  }

  fullMatch(text: string): Awaitable<RegexMatch | undefined> {
    return this.#first(text, 'whole');
  }

  /** Whether each text has a match. This is faster than a search in each. */
  testEach(texts: readonly string[], anchor: Anchor = 'anywhere'): Awaitable<boolean[]> {
    return this.#run(texts, anchor, 1, (results) => results.map((found) => found.length > 0));
  }

  findAll(text: string): Awaitable<RegexMatch[]> {
    return this.#all(text, 0, (matches) => matches);
  }

  /** `re.subn`. A `count` of 0 replaces every match. */
  replace(text: string, replacement: string, count = 0): Awaitable<{ text: string; count: number }> {
    // A fault in the replacement is one whether or not anything matches.
    expandReplacement(this.#compiled.toMatch({ text: '', start: 0, groups: undefined }), replacement);
    if (count < 0) return { text, count: 0 };
    return this.#all(text, count, (matches) => {
      let result = '';
      let copied = 0;
      for (const match of matches) {
        result += text.slice(copied, match.start) + expandReplacement(match, replacement);
        copied = match.end;
        if (result.length > limits.templateOutputLength)
          throw new RunbookError('The replaced text is past the size limit');
      }
      return { text: result + text.slice(copied), count: matches.length };
    });
  }

  #first(text: string, anchor: Anchor): Awaitable<RegexMatch | undefined> {
    return this.#run([text], anchor, 1, ([found = []]) => found[0] && this.#compiled.toMatch(found[0]));
  }

  #all<T>(text: string, count: number, use: (matches: RegexMatch[]) => T): Awaitable<T> {
    return this.#run([text], 'anywhere', Math.min(count || Infinity, MOST_MATCHES + 1), ([found = []]) => {
      if (found.length > MOST_MATCHES)
        throw new RunbookError(`The number of matches is past the limit of ${MOST_MATCHES}`);
      return use(found.map(this.#compiled.toMatch));
    });
  }

  #run<T>(texts: readonly string[], anchor: Anchor, most: number, use: (results: Found[][]) => T): Awaitable<T> {
    const ascii = !texts.some((text) => /[\u0080-\uffff]/.test(text));
    const steps = texts.reduce((sum, text) => sum + this.#compiled.mostSteps(text.length), 0);
    const results = runSearch({ regexp: this.#compiled.variant(anchor, ascii), texts, most }, steps, this.#stops);
    return results instanceof Promise ? results.then(use) : use(results);
  }
}

/** Throws a `RunbookError` for a pattern that is not valid. */
export function compileRegex(pattern: string, options: RegexOptions = {}): Regex {
  const flags = `${options.ignoreCase ? 'i' : ''}${options.multiline ? 'm' : ''}${options.dotAll ? 's' : ''}`;
  const key = `${flags}/${pattern}`;
  let compiled = cache.get(key);
  if (!compiled) {
    if (cache.size >= CACHED_PATTERNS) cache.clear();
    compiled = compile(pattern, flags);
    cache.set(key, compiled);
  }
  return new Regex(compiled, options);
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
