import type { TemplateOptions } from '../../module_utils/module.ts';
import { OlderOutput } from '../older/output.ts';
import { checkTextLength } from '../python/bounds.ts';
import { defined, OMIT } from '../python/markers.ts';
import { toText } from '../python/protocols.ts';
import type { Body } from '../syntax/ast.ts';
import type { Copying } from '../syntax/copying.ts';
import { after, type Awaitable } from '../waiting.ts';
import { finalizeForText } from './finalize.ts';
import type { Origin } from './locate.ts';
import type { Scope } from './scope.ts';

/** What a template has put out so far. */
export interface Output {
  readonly write: (value: unknown) => undefined;
  result(): unknown;
}

export function outputFor({ older }: Scope): Output {
  return older ? new OlderOutput(older) : new TypedOutput();
}

export class TypedOutput implements Output {
  readonly #nodes: unknown[] = [];
  #length = 0;

  readonly write = (value: unknown): undefined => {
    if (defined(value) === null) return;
    if (this.#nodes.length === 1) this.#nodes[0] = this.#asText(this.#nodes[0]);
    this.#nodes.push(this.#nodes.length === 0 ? value : this.#asText(value));
  };

  #asText(value: unknown): string {
    const text = value === OMIT ? '' : toText(typeof value === 'object' ? finalizeForText(value) : value);
    this.#length += text.length;
    checkTextLength(this.#length);
    return text;
  }

  /** A lone value keeps its type, and no output at all is None. */
  result(): unknown {
    return this.#nodes.length > 1 ? this.#nodes.join('') : (this.#nodes[0] ?? null);
  }
}

/** Gives a value, or a promise of one. */
export type Evaluate = (frame: Frame) => unknown;
export type Execute = (frame: Frame, output: Output) => Awaitable<'break' | 'continue' | undefined>;

export interface Block {
  readonly execute: Execute;
  readonly required: boolean;
}

export interface Program {
  readonly execute: Execute;
  readonly blocks: ReadonlyMap<string, Block>;
  readonly newline: string;
  readonly copying: Copying;
}

/** What a statement needs to compile the statements and files within it. */
export interface Compiler {
  /** Collects the template's blocks, at any depth. */
  readonly blocks: Map<string, Block>;
  body(body: Body): Execute;
  file(text: string, path: string, options: TemplateOptions | undefined): Program;
}

export interface LoadedFile {
  readonly program: Program;
  readonly origin: Origin;
}

/** A template with those that it extends, the child first. */
export interface Inheritance {
  readonly files: LoadedFile[];
  /** What the top level has set, which blocks see and an import takes. */
  readonly exports: Map<string, unknown>;
}

/** One level of local names. */
export class Frame {
  readonly scope: Scope;
  readonly file: LoadedFile;
  readonly inheritance: Inheritance;
  readonly outer: Frame | undefined;
  readonly locals: Map<string, unknown>;

  constructor(
    scope: Scope,
    file: LoadedFile,
    inheritance: Inheritance,
    outer: Frame | undefined,
    locals = new Map<string, unknown>(),
  ) {
    this.scope = scope;
    this.file = file;
    this.inheritance = inheritance;
    this.outer = outer;
    this.locals = locals;
  }

  inner(file = this.file): Frame {
    return new Frame(this.scope, file, this.inheritance, this);
  }

  top(): Frame {
    return this.locals === this.inheritance.exports || !this.outer ? this : this.outer.top();
  }

  local(name: string): unknown {
    const value = this.locals.get(name);
    return value === undefined && this.outer ? this.outer.local(name) : value;
  }

  localNames(): string[] {
    return [...this.locals.keys(), ...(this.outer ? this.outer.localNames() : [])];
  }

  capture(execute: Execute): unknown {
    const output = outputFor(this.scope);
    return after(execute(this, output), () => output.result());
  }
}
