/** Rewrites a Python regular expression as a JavaScript one for the `u` flag. Group N becomes the named group `gN`. */
import { RunbookError } from '../errors.ts';

export interface Translation {
  readonly source: string;
  readonly ignoreCase: boolean;
  readonly groupCount: number;
  readonly groupNames: ReadonlyMap<string, number>;
}

export const CONTROL_ESCAPES: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};
export const SPACE_CHARACTERS = '\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000';
const UNICODE_SETS: Readonly<Record<string, string>> = { d: '\\p{Nd}', w: '\\p{L}\\p{N}_', s: SPACE_CHARACTERS };
const ASCII_SETS: Readonly<Record<string, string>> = { d: '0-9', w: 'a-zA-Z0-9_', s: '\\t-\\r\\x1c-\\x20' };

function literal(character: string): string {
  return /\w/.test(character) ? character : `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

function otherCase(character: string): string {
  return character === character.toLowerCase() ? character.toUpperCase() : character.toLowerCase();
}

class Translator {
  readonly groupNames = new Map<string, number>();
  groupCount = 0;
  #atomicCount = 0;
  #offset = 0;
  readonly #pattern: string;
  readonly #sets: Readonly<Record<string, string>>;

  constructor(pattern: string, ascii: boolean) {
    this.#pattern = pattern;
    this.#sets = ascii ? ASCII_SETS : UNICODE_SETS;
  }

  #fail(reason: string): never {
    throw new RunbookError(`Invalid regular expression '${this.#pattern}': ${reason} at position ${this.#offset}`);
  }

  #take(syntax: RegExp): RegExpExecArray | null {
    syntax.lastIndex = this.#offset;
    const found = syntax.exec(this.#pattern);
    if (found) this.#offset = syntax.lastIndex;
    return found;
  }

  #character(): string {
    const coded = this.#take(/\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4}))/y);
    if (coded) return String.fromCodePoint(Number.parseInt(coded[1] ?? coded[2] ?? coded[3] ?? '', 16));
    const octal = this.#take(/\\([0-7]{1,3})/y)?.[1];
    if (octal) return String.fromCodePoint(Number.parseInt(octal, 8));
    const [, escaped, character = ''] = this.#take(/(\\)?([^])/uy) ?? this.#fail('unterminated character set');
    if (!escaped) return character === '\\' ? this.#fail('bad escape (end of pattern)') : character;
    if (!/[a-z\d]/i.test(character)) return character;
    return CONTROL_ESCAPES[character] ?? this.#fail(`bad escape \\${character}`);
  }

  #characterSet(flags: string): string {
    const negated = this.#take(/\^/y);
    const complements: string[] = [];
    let members = '';
    do {
      const set = this.#take(/\\([dws])/iy)?.[1];
      if (set) {
        if (this.#sets[set]) members += this.#sets[set];
        else complements.push(`[^${this.#sets[set.toLowerCase()]}]`);
        continue;
      }
      const from = this.#character();
      const to = this.#take(/-(?!\])/y) ? this.#character() : from;
      if ((to.codePointAt(0) ?? 0) < (from.codePointAt(0) ?? 0)) this.#fail(`bad character range ${from}-${to}`);
      members += `${literal(from)}-${literal(to)}`;
      if (flags.includes('i') && otherCase(from) <= otherCase(to)) {
        members += `${literal(otherCase(from))}-${literal(otherCase(to))}`;
      }
    } while (!this.#take(/\]/y));
    if (complements.length === 0) return `[${negated ? '^' : ''}${members}]`;
    const either = `(?:[${members}]|${complements.join('|')})`;
    return negated ? `(?:(?!${either})[^])` : either;
  }

  #atomic(body: string): string {
    const name = `a${this.#atomicCount++}`;
    return `(?:(?=(?<${name}>${body}))\\k<${name}>)`;
  }

  #reference(group: number | undefined): string {
    return group && group <= this.groupCount ? `\\k<g${group}>` : this.#fail('invalid group reference');
  }

  #group(flags: string): string {
    const body = (inner = flags): string => {
      const source = this.sequence(inner);
      return this.#take(/\)/y) ? source : this.#fail('missing ), unterminated subpattern');
    };
    const reference = this.#take(/\?P=(\w+)\)/y)?.[1];
    if (reference) return this.#reference(this.groupNames.get(reference));
    const around = this.#take(/\?<?[=!]/y);
    if (around) return `(?:(${around[0]}${body()}))`;
    if (this.#take(/\?>/y)) return this.#atomic(body());
    const scoped = this.#take(/\?([aimsux]*)(?:-([msx]+))?:/y);
    if (scoped) return `(?:${body((flags + scoped[1]).replace(new RegExp(`[${scoped[2] ?? ''}]`, 'g'), ''))})`;
    const name = this.#take(/\?P<(\w+)>/y)?.[1];
    if (this.#take(/\?/y)) this.#fail('unknown or unsupported extension');
    const number = ++this.groupCount;
    if (name) this.groupNames.set(name, number);
    return `(?<g${number}>${body()})`;
  }

  #atom(flags: string): string {
    if (this.#take(/\(/y)) return this.#group(flags);
    if (this.#take(/\[/y)) return this.#characterSet(flags);
    if (this.#take(/\./y)) return flags.includes('s') ? '[^]' : '[^\\n]';
    if (this.#take(/\^/y)) return flags.includes('m') ? '(?<=^|\\n)' : '^';
    if (this.#take(/\$/y)) return flags.includes('m') ? '(?=\\n|$)' : '(?=\\n?$)';
    const special = this.#take(/\\([AZzbBdDwWsS])/y)?.[1];
    const word = `[${this.#sets.w}]`;
    if (special === 'A') return '^';
    if (special === 'Z' || special === 'z') return '$';
    if (special === 'b') return `(?:(?<=${word})(?!${word})|(?<!${word})(?=${word}))`;
    if (special === 'B') return `(?:(?<=${word})(?=${word})|(?<!${word})(?!${word}))`;
    if (special) return `[${this.#sets[special] ?? `^${this.#sets[special.toLowerCase()]}`}]`;
    const reference = this.#take(/\\(?![0-7]{3})([1-9]\d?)/y)?.[1];
    if (reference) return this.#reference(Number(reference));
    const character = this.#character();
    return flags.includes('i') ? `[${literal(character)}${literal(otherCase(character))}]` : literal(character);
  }

  sequence(flags: string): string {
    const parts: string[] = [];
    while (this.#offset < this.#pattern.length && this.#pattern[this.#offset] !== ')') {
      if (this.#take(/\(\?#[^)]*\)/y) || (flags.includes('x') && this.#take(/\s+|#.*/y))) continue;
      const repeat = this.#take(/([*+?]|\{(?:\d+|\d*,\d*)\})([?+]?)/y);
      if (!repeat) {
        parts.push(this.#take(/\|/y) ? '|' : this.#atom(flags));
        continue;
      }
      const repeated = (parts.pop() ?? '') + repeat[1]?.replace('{,', '{0,');
      parts.push(repeat[2] === '+' ? this.#atomic(repeated) : repeated + repeat[2]);
    }
    return parts.join('');
  }

  whole(flags: string): string {
    const source = this.sequence(flags);
    return this.#offset < this.#pattern.length ? this.#fail('unbalanced parenthesis') : source;
  }
}

/** `ascii` may be set for ASCII subjects, where it changes nothing and compiles much faster. */
export function translateRegex(pattern: string, givenFlags: string, ascii: boolean): Translation {
  const inline = /^(?:\(\?[aimsux]+\))*/.exec(pattern)?.[0] ?? '';
  const flags = givenFlags + inline;
  const translator = new Translator(pattern.slice(inline.length), ascii || flags.includes('a'));
  const source = translator.whole(flags.replaceAll('i', ''));
  const { groupCount, groupNames } = translator;
  return { source, ignoreCase: flags.includes('i'), groupCount, groupNames };
}
