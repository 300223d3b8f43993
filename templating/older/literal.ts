/** Reads text that is one Python literal, as `ast.literal_eval` does. */
import { tuple } from '../../module_utils/python/objects.ts';
import { dictFrom, makeFloat, makeInteger, type Scalar, type Value } from '../../module_utils/values.ts';
import { isNumeric, negate } from '../python/numbers.ts';
import { isScalar } from '../python/protocols.ts';
import { unescapeLiteral } from '../syntax/dialect.ts';

const PYTHON_NAMES: readonly [string, Scalar][] = [
  ['True', true],
  ['False', false],
  ['None', null],
];
const NAMES = {
  python: new Map(PYTHON_NAMES),
  json: new Map([...PYTHON_NAMES, ['true', true], ['false', false], ['null', null]]),
};

// Python's own limit on open brackets.
const DEEPEST = 200;

const SPACE_IN_BRACKETS = /(?:[ \t\f\r\n]+|#[^\n]*|\\\n)*/y;
const SPACE_IN_LINE = /[ \t\f]*/y;
const NAME = /[A-Za-z_]\w*/y;
const FLOAT = /(?:\d+(?:_\d+)*\.(?:\d+(?:_\d+)*)?|\.\d+(?:_\d+)*)(?:e[+-]?\d+)?|\d+(?:_\d+)*e[+-]?\d+/iy;
const INTEGER = /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*/iy;
const STRING_START = /([ur]?)('''|"""|'|")/iy;

class NotALiteral extends Error {}

class Reader {
  readonly #text: string;
  readonly #names: ReadonlyMap<string, Scalar>;
  #offset = 0;
  #depth = 0;

  constructor(text: string, names: ReadonlyMap<string, Scalar>) {
    this.#text = text;
    this.#names = names;
  }

  whole(): Value {
    // Python takes blank lines before an expression, and no indentation.
    if (!this.#match(/(?:[ \t]*(?:#[^\n]*)?\r?\n)*(?![ \t\r\n#])/y)) throw new NotALiteral();
    const items = [this.#value()];
    let isTuple = false;
    while (this.#skip(',')) {
      isTuple = true;
      if (!/^(?:$|[\r\n#])/.test(this.#next())) items.push(this.#value());
    }
    this.#match(SPACE_IN_BRACKETS);
    // A last line of only spaces counts as indentation.
    if (this.#offset < this.#text.length || /\n[ \t]+$/.test(this.#text.slice(-200))) throw new NotALiteral();
    return isTuple ? tuple(items) : (items[0] as Value);
  }

  #match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#offset;
    const found = pattern.exec(this.#text);
    if (found) this.#offset = pattern.lastIndex;
    return found;
  }

  #next(): string {
    this.#match(this.#depth > 0 ? SPACE_IN_BRACKETS : SPACE_IN_LINE);
    return this.#text.charAt(this.#offset);
  }

  #skip(sign: string): boolean {
    if (this.#next() !== sign) return false;
    this.#offset++;
    return true;
  }

  /** Reads up to the closing bracket, and tells whether there was a comma. */
  #each(closing: string, readItem: () => unknown): boolean {
    if (++this.#depth > DEEPEST) throw new NotALiteral();
    let hasComma = false;
    while (!this.#skip(closing)) {
      readItem();
      if (this.#skip(',')) hasComma = true;
      else if (this.#next() !== closing) throw new NotALiteral();
    }
    this.#depth--;
    return hasComma;
  }

  #value(): Value {
    const items: Value[] = [];
    if (this.#skip('[')) {
      this.#each(']', () => items.push(this.#value()));
      return items;
    }
    if (this.#skip('(')) {
      const hasComma = this.#each(')', () => items.push(this.#value()));
      return items.length === 1 && !hasComma ? (items[0] as Value) : tuple(items);
    }
    return this.#skip('{') ? this.#dict() : (this.#strings() ?? this.#number() ?? this.#name());
  }

  #dict(): Value {
    const pairs: [Scalar, Value][] = [];
    this.#each('}', () => {
      const key = this.#value();
      if (!isScalar(key) || !this.#skip(':')) throw new NotALiteral();
      pairs.push([key, this.#value()]);
    });
    return dictFrom(pairs);
  }

  /** Strings that stand side by side are one. */
  #strings(): string | undefined {
    let joined: string | undefined;
    for (let start = this.#match(STRING_START); start; start = this.#match(STRING_START)) {
      const [, prefix = '', quote = ''] = start;
      const text = this.#text;
      let end = this.#offset;
      while (!text.startsWith(quote, end)) {
        if (end >= text.length || (quote.length === 1 && /[\r\n]/.test(text.charAt(end)))) throw new NotALiteral();
        end += text[end] === '\\' ? 2 : 1;
      }
      const body = text.slice(this.#offset, end);
      joined = (joined ?? '') + (prefix.toLowerCase() === 'r' ? body : unescapeLiteral(body));
      this.#offset = end + quote.length;
      this.#next();
    }
    return joined;
  }

  #number(): Value | undefined {
    const sign = ['-', '+'].find((each) => this.#skip(each));
    this.#next();
    const float = this.#match(FLOAT)?.[0].replaceAll('_', '');
    const integer = float ? undefined : this.#match(INTEGER)?.[0].replaceAll('_', '');
    const number = float ? makeFloat(Number(float)) : integer && makeInteger(BigInt(integer));
    if (isNumeric(number)) return sign === '-' ? (negate(number) as Value) : number;
    if (sign) throw new NotALiteral();
    return undefined;
  }

  #name(): Scalar {
    const value = this.#names.get(this.#match(NAME)?.[0] ?? '');
    if (value === undefined) throw new NotALiteral();
    return value;
  }
}

/** Gives `undefined` for any other text. With `json` names, `true`, `false` and `null` count too. */
export function parseLiteral(text: string, names: keyof typeof NAMES): Value | undefined {
  try {
    return new Reader(text, NAMES[names]).whole();
  } catch (error) {
    if (error instanceof NotALiteral) return undefined;
    throw error;
  }
}
