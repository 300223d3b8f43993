import { type Position, RunbookError } from '../../module_utils/errors.ts';
import { isFile, readText } from '../../module_utils/files.ts';
import { Fault, LimitFault, SyntaxFault, TemplateError, UndefinedError, UndefinedFault } from '../errors.ts';
import { checkTextLength } from '../python/bounds.ts';
import { missing, OMIT } from '../python/markers.ts';
import { toText } from '../python/protocols.ts';
import type { Tag } from '../syntax/ast.ts';
import { findGlobal } from './globals.ts';
import { isForeign, type Scope } from './scope.ts';
import { settleForText } from './settle.ts';

/** Where a template's text is: a string at a position, or a whole file, whose lines count. */
export type Origin = Position | string | undefined;

const LONGEST_EXCERPT = 160;

function excerpt(source: string): string {
  const line = source.trim().replace(/\s*\n\s*/g, ' ');
  return line.length > LONGEST_EXCERPT ? `${line.slice(0, LONGEST_EXCERPT)}...` : line;
}

const literalBlocks = new WeakMap<Position, boolean>();

/** Only a `|` block has the same lines in its file as in its text. The file is read once, as `default` makes many errors. */
function positionWithin(start: Position, line: number): Position {
  const { file, column } = start;
  if (!literalBlocks.has(start)) {
    literalBlocks.set(start, isFile(file) && readText(file).split('\n')[start.line - 1]?.[column - 1] === '|');
  }
  return literalBlocks.get(start) ? { file, line: start.line + line, column: 1 } : start;
}

/** Gives a failure its place and its expression, unless it has them already or is not the template's. */
export function locate(thrown: unknown, origin: Origin, tag: Tag): unknown {
  // The engine's own bounds, such as its stack, for what no stated limit caught.
  const error =
    thrown instanceof RangeError ? new LimitFault(`The template is too large or too deep: ${thrown.message}`) : thrown;
  if (
    isForeign(error) ||
    !(error instanceof Fault || (error instanceof RunbookError && error.constructor === RunbookError))
  )
    return error;
  const isSyntax = error instanceof SyntaxFault;
  const line = isSyntax ? error.line : tag.line;
  const position =
    typeof origin === 'string' ? { file: origin, line, column: 1 } : origin && positionWithin(origin, line);
  const source = isSyntax ? (tag.source.split('\n')[line - 1] ?? '') : tag.source;
  const message = `${isSyntax ? 'Syntax error in template: ' : ''}${error.message}`;
  const Kind = error instanceof UndefinedFault ? UndefinedError : TemplateError;
  return new Kind(source.trim() === '' ? message : `${message}, in: ${excerpt(source)}`, {
    position: error.position ?? position,
    hint: error.hint,
    cause: error,
  });
}

/** What a template has put out so far. */
export class Output {
  readonly #nodes: unknown[] = [];
  #length = 0;

  write(value: unknown): void {
    if (value === null) return;
    if (this.#nodes.length === 1) this.#nodes[0] = this.#asText(this.#nodes[0]);
    this.#nodes.push(this.#nodes.length === 0 ? value : this.#asText(value));
  }

  #asText(value: unknown): string {
    const text = value === OMIT ? '' : toText(typeof value === 'object' ? settleForText(value) : value);
    this.#length += text.length;
    checkTextLength(this.#length);
    return text;
  }

  /** A lone value keeps its type, and no output at all is None. */
  result(): unknown {
    return this.#nodes.length > 1 ? this.#nodes.join('') : (this.#nodes[0] ?? null);
  }
}

export type Evaluate = (frame: Frame) => unknown;
export type Execute = (frame: Frame, output: Output) => 'break' | 'continue' | void;

export interface Block {
  readonly execute: Execute;
  readonly required: boolean;
}

export interface Program {
  readonly execute: Execute;
  readonly blocks: ReadonlyMap<string, Block>;
  readonly newline: string;
}

export interface LoadedFile {
  readonly program: Program;
  readonly origin: Origin;
}

/** A template with those that it extends, the child first. */
export interface Lineage {
  readonly files: LoadedFile[];
  /** What the top level has set, which blocks see and an import takes. */
  readonly exports: Map<string, unknown>;
}

/** One level of local names. */
export class Frame {
  readonly scope: Scope;
  readonly file: LoadedFile;
  readonly lineage: Lineage;
  readonly outer: Frame | undefined;
  readonly locals: Map<string, unknown>;

  constructor(
    scope: Scope,
    file: LoadedFile,
    lineage: Lineage,
    outer: Frame | undefined,
    locals = new Map<string, unknown>(),
  ) {
    this.scope = scope;
    this.file = file;
    this.lineage = lineage;
    this.outer = outer;
    this.locals = locals;
  }

  inner(file = this.file): Frame {
    return new Frame(this.scope, file, this.lineage, this);
  }

  top(): Frame {
    return this.locals === this.lineage.exports || !this.outer ? this : this.outer.top();
  }

  #local(name: string): unknown {
    const value = this.locals.get(name);
    return value === undefined && this.outer ? this.outer.#local(name) : value;
  }

  #localNames(): string[] {
    return [...this.locals.keys(), ...(this.outer ? this.outer.#localNames() : [])];
  }

  resolve(name: string): unknown {
    let value = this.#local(name);
    if (value === undefined) value = this.scope.read(name);
    if (value !== undefined) return value;
    const candidates = (): string[] => [...this.#localNames(), ...this.scope.variables.names()];
    return findGlobal(name, this) ?? missing(`'${name}' is undefined`, name, candidates);
  }

  capture(execute: Execute): unknown {
    const output = new Output();
    execute(this, output);
    return output.result();
  }
}
