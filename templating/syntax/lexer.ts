import { limits } from '../../module_utils/limits.ts';
import { makeFloat, makeInteger, type Scalar } from '../../module_utils/values.ts';
import { SyntaxFault } from '../errors.ts';
import { type Dialect, unescapeLiteral } from './dialect.ts';

export interface Token {
  readonly type: 'text' | 'output' | 'statement' | 'end' | 'name' | 'operator' | 'string' | 'number' | 'eof';
  /** As written. For `output` and `statement` it is the whole tag. */
  text: string;
  readonly value?: Scalar;
  readonly line: number;
}

const SPACE = /\s+/y;
const NAME = /[a-zA-Z_\u00aa-\u1fff\u3040-\ud7ff][\w\u00aa-\u1fff\u3040-\ud7ff]*/y;
const FLOAT = /(?<!\.)\d+(?:_\d+)*(?:(?:\.\d+(?:_\d+)*)?e[+-]?\d+|\.\d+(?:_\d+)*)/iy;
const INTEGER = /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*/iy;
const STRING = /'[^'\\]*(?:\\[^][^'\\]*)*'|"[^"\\]*(?:\\[^][^"\\]*)*"/y;
const OPERATOR = /\/\/|\*\*|[=!<>]=|[-+*/%~[\](){}<>=.:|,;]/y;

const quote = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

interface Patterns {
  readonly opening: RegExp;
  readonly outputEnd: RegExp;
  readonly statementEnd: RegExp;
  readonly commentEnd: RegExp;
  readonly rawStart: RegExp;
  readonly rawEnd: RegExp;
}

const patternCache = new WeakMap<Dialect, Patterns>();

function patternsOf(dialect: Dialect): Patterns {
  let patterns = patternCache.get(dialect);
  if (patterns) return patterns;
  const closing = (end: string): string =>
    `(?:\\+${quote(end)}|-${quote(end)}\\s*|${quote(end)}${dialect.trim_blocks ? '\\n?' : ''})`;
  const starts = [dialect.variable_start_string, dialect.block_start_string, dialect.comment_start_string];
  const [outputEnd, blockEnd] = [quote(dialect.variable_end_string), quote(dialect.block_end_string)];
  patterns = {
    opening: new RegExp(
      `(${starts
        .sort((left, right) => right.length - left.length)
        .map(quote)
        .join('|')})([-+]?)`,
      'g',
    ),
    outputEnd: new RegExp(`-${outputEnd}\\s*|${outputEnd}`, 'y'),
    statementEnd: new RegExp(closing(dialect.block_end_string), 'y'),
    commentEnd: new RegExp(closing(dialect.comment_end_string), 'g'),
    rawStart: new RegExp(`\\s*raw\\s*(?:-${blockEnd}\\s*|${blockEnd})`, 'y'),
    rawEnd: new RegExp(
      `(${quote(dialect.block_start_string)})([-+]?)\\s*endraw\\s*${closing(dialect.block_end_string)}`,
      'g',
    ),
  };
  patternCache.set(dialect, patterns);
  return patterns;
}

class Lexer {
  readonly tokens: Token[] = [];
  readonly #source: string;
  #offset = 0;
  #line: number;
  #nextBreak: number;

  constructor(source: string, line: number) {
    this.#source = source;
    this.#line = line;
    this.#nextBreak = source.indexOf('\n');
  }

  #moveTo(offset: number): void {
    if (this.tokens.length > limits.templateTokens) {
      const limit = limits.templateTokens.toLocaleString('en-US');
      throw new SyntaxFault(`it has more than the limit of ${limit} tags, names and operators`, this.#line);
    }
    this.#offset = offset;
    while (this.#nextBreak >= 0 && this.#nextBreak < offset) {
      this.#line++;
      this.#nextBreak = this.#source.indexOf('\n', this.#nextBreak + 1);
    }
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#offset;
    const found = pattern.exec(this.#source);
    if (found) this.#moveTo(pattern.lastIndex);
    return found;
  }

  /** As `#take`, without the array that a match costs. Empty text means no match. */
  #takeText(pattern: RegExp): string {
    const start = this.#offset;
    pattern.lastIndex = start;
    if (!pattern.test(this.#source)) return '';
    this.#moveTo(pattern.lastIndex);
    return this.#source.slice(start, this.#offset);
  }

  #token(literalBackslashes: boolean): Token {
    const line = this.#line;
    let text = this.#takeText(NAME);
    if (text) return { type: 'name', text, line };
    text = this.#takeText(OPERATOR);
    if (text) return { type: 'operator', text, line };
    text = this.#takeText(STRING);
    if (text) {
      const body = text.slice(1, -1);
      return { type: 'string', text, line, value: literalBackslashes ? body : unescapeLiteral(body) };
    }
    text = this.#takeText(FLOAT);
    if (text) return { type: 'number', text, line, value: makeFloat(Number(text.replaceAll('_', ''))) };
    text = this.#takeText(INTEGER);
    if (text) return { type: 'number', text, line, value: makeInteger(BigInt(text.replaceAll('_', ''))) };
    const character = this.#source.charAt(this.#offset);
    throw new SyntaxFault(
      /['"]/.test(character) ? 'a string has no closing quote' : `unexpected char '${character}'`,
      line,
    );
  }

  /** Reads up to `end`, which does not count inside brackets: `{{ {'a': {'b': 1}} }}`. */
  code(end: RegExp | undefined, literalBackslashes: boolean): void {
    let depth = 0;
    while (this.#offset < this.#source.length) {
      const line = this.#line;
      if (depth <= 0 && end && this.#takeText(end)) {
        this.tokens.push({ type: 'end', text: '', line });
        return;
      }
      if (this.#takeText(SPACE)) continue;
      const token = this.#token(literalBackslashes);
      if (token.type === 'operator') depth += '([{'.includes(token.text) ? 1 : ')]}'.includes(token.text) ? -1 : 0;
      this.tokens.push(token);
    }
  }

  /** Emits the text before the next match of `pattern`, less the space that the tag there strips. */
  #textBefore(pattern: RegExp, dialect: Dialect): RegExpExecArray | null {
    const [start, line] = [this.#offset, this.#line];
    const tag = this.#take(pattern);
    let text = this.#source.slice(start, tag?.index);
    if (tag?.[2] === '-') {
      text = text.trimEnd();
    } else if (tag?.[2] === '' && dialect.lstrip_blocks && tag[1] !== dialect.variable_start_string) {
      const lineStart = text.lastIndexOf('\n') + 1;
      const startsLine = lineStart > 0 || start === 0 || this.#source[start - 1] === '\n';
      if (startsLine && text.slice(lineStart).trim() === '') text = text.slice(0, lineStart);
    }
    if (text !== '') this.tokens.push({ type: 'text', text: text.replaceAll('\n', dialect.newline_sequence), line });
    return tag;
  }

  template(dialect: Dialect, literalBackslashes: boolean): void {
    const patterns = patternsOf(dialect);
    for (;;) {
      const tag = this.#textBefore(patterns.opening, dialect);
      const line = this.#line;
      if (!tag) return;
      const isOutput = tag[1] === dialect.variable_start_string;
      if (tag[1] === dialect.comment_start_string) {
        if (!this.#take(patterns.commentEnd)) throw new SyntaxFault('Missing end of comment tag', line);
      } else if (!isOutput && this.#take(patterns.rawStart)) {
        if (!this.#textBefore(patterns.rawEnd, dialect)) throw new SyntaxFault('Missing end of raw directive', line);
      } else {
        const opening: Token = { type: isOutput ? 'output' : 'statement', text: '', line };
        this.tokens.push(opening);
        this.code(isOutput ? patterns.outputEnd : patterns.statementEnd, isOutput && literalBackslashes);
        opening.text = this.#source.slice(tag.index, this.#offset).trimEnd();
      }
    }
  }

  finish(): Token[] {
    this.tokens.push({ type: 'eof', text: '', line: this.#line });
    return this.tokens;
  }
}

/** In a playbook string, and only inside `{{ }}`, Ansible takes backslashes literally. */
export function tokenizeTemplate(text: string, dialect: Dialect, line: number, literalBackslashes: boolean): Token[] {
  const source = text.replace(/\r\n?/g, '\n');
  const lexer = new Lexer(source.endsWith('\n') && !dialect.keep_trailing_newline ? source.slice(0, -1) : source, line);
  lexer.template(dialect, literalBackslashes);
  return lexer.finish();
}

export function tokenizeExpression(text: string): Token[] {
  const lexer = new Lexer(text, 1);
  lexer.code(undefined, false);
  return lexer.finish();
}
