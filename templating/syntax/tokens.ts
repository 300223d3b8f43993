import { limits } from '../../module_utils/limits.ts';
import { SyntaxFault } from '../errors.ts';
import type { Mention } from './ast.ts';
import type { Token } from './lexer.ts';

function wordOf({ type, text }: Token): string | undefined {
  return type === 'name' || type === 'operator' ? text : undefined;
}

/** The parser's place in the tokens, and the names it has met. */
export class Tokens {
  readonly mentions: Mention[] = [];
  readonly declared = new Set<string>();
  readonly isCondition: boolean;
  /** How many `for` loops are open in the current macro or block. */
  loops = 0;
  /** Whether a function, method or macro is called. A filter's or a test's brackets do not count. */
  calls = false;
  readonly #tokens: readonly Token[];
  #index = 0;
  /** The next token's text, if it is a name or an operator. The grammar asks for it dozens of times a token. */
  #word: string | undefined;
  #depth = 0;

  constructor(tokens: readonly Token[], isCondition = false) {
    this.#tokens = tokens;
    this.isCondition = isCondition;
    this.#word = wordOf(this.peek());
  }

  #advance(): void {
    this.#index++;
    this.#word = wordOf(this.peek());
  }

  peek(ahead = 0): Token {
    return this.#tokens[Math.min(this.#index + ahead, this.#tokens.length - 1)] as Token;
  }

  next(): Token {
    const token = this.peek();
    this.#advance();
    return token;
  }

  /** Whether a name or an operator is next. */
  at(text: string, ahead = 0): boolean {
    return (ahead === 0 ? this.#word : wordOf(this.peek(ahead))) === text;
  }

  skip(text: string): boolean {
    const found = this.#word === text;
    if (found) this.#advance();
    return found;
  }

  skipAny<T extends string>(texts: readonly T[]): T | undefined {
    const text = this.#word as T;
    return texts.includes(text) && this.skip(text) ? text : undefined;
  }

  fail(message: string): never {
    throw new SyntaxFault(message, this.peek().line);
  }

  unexpected(wanted: string): never {
    const { type, text } = this.peek();
    if (type === 'eof') return this.fail(`unexpected end of template, expected ${wanted}`);
    return this.fail(`expected ${wanted}, got ${type === 'end' ? 'the end of the tag' : `'${text}'`}`);
  }

  expect(text: string): void {
    if (!this.skip(text)) this.unexpected(`'${text}'`);
  }

  name(): string {
    return this.peek().type === 'name' ? this.next().text : this.unexpected('a name');
  }

  endTag(): void {
    if (this.peek().type !== 'end') this.unexpected('the end of the tag');
    this.#advance();
  }

  /** Items up to a closing bracket, which is consumed. A last comma is allowed. */
  separated<T>(closing: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.skip(closing)) {
      items.push(item());
      if (!this.at(closing) && !this.skip(',')) this.unexpected(`',' or '${closing}'`);
    }
    return items;
  }

  mention(kind: Mention['kind'], name: string): void {
    this.mentions.push({ kind, name, line: this.peek(-1).line });
  }

  /** Parses a part that may not be evaluated. `from` takes in the mentions since then too. */
  avoidable<T>(parse: () => T, from = this.mentions.length): T {
    const result = parse();
    for (const mention of this.mentions.slice(from)) mention.avoidable = true;
    return result;
  }

  nested<T>(parse: () => T): T {
    if (++this.#depth > limits.nesting) this.fail(`nested deeper than the limit of ${limits.nesting}`);
    const result = parse();
    this.#depth--;
    return result;
  }
}
