import type { Position } from '../module_utils/errors.ts';
import type { PythonObject } from '../module_utils/python/objects.ts';
import { dictEntries, dictSet, isDict, type Scalar } from '../module_utils/values.ts';

/** Text that its author wrote in a playbook, role or inventory. Nothing else is ever evaluated. */
export class Template {
  readonly text: string;
  readonly position: Position | undefined;

  constructor(text: string, position?: Position) {
    this.text = text;
    this.position = position;
  }
}

/** A value that is worked out when a template first reads it, and then kept: a vault secret, gathered facts. */
export class Deferred {
  #result: Source | Promise<Source> | undefined;
  readonly #produce: () => Source | Promise<Source>;

  constructor(produce: () => Source | Promise<Source>) {
    this.#produce = produce;
  }

  read(): Source | Promise<Source> {
    if (this.#result === undefined) {
      const produced = this.#produce();
      this.#result = produced instanceof Promise ? produced.then((value) => (this.#result = value)) : produced;
    }
    return this.#result;
  }
}

/** Text that must be told from other text. A template reads it as any string. */
export abstract class MarkedText extends Deferred {
  readonly text: string;

  constructor(text: string) {
    super(() => text);
    this.text = text;
  }
}

/** Under the older rules, a fact that `to_json` or the like made, which stays text though it looks like a list. */
export class KeptText extends MarkedText {}

/** `!unsafe` text where an expression is expected. It is refused, even if the same text is written elsewhere. */
export class UnsafeText extends MarkedText {}

/** A `!vault` value, which is decrypted when it is first read. */
export class VaultText extends Deferred {
  readonly encrypted: string;

  constructor(encrypted: string, decrypt: (encrypted: string) => string) {
    super(() => decrypt(encrypted));
    this.encrypted = encrypted;
  }
}

export interface Variables {
  get(name: string): Source | undefined;
  /** Asked for rarely: by `vars`, `hostvars[host]`, the varnames lookup and the hint for a misspelt name. */
  names(): Iterable<string>;
}

/** Reads as a dict of these variables, whose templates render among themselves: one host of `hostvars`. */
export class ScopeView {
  readonly variables: () => Variables;

  constructor(variables: () => Variables) {
    this.variables = variables;
  }
}

/** Data that may hold templates. Every `Value` is one. */
export type Source = Scalar | Template | Deferred | ScopeView | PythonObject | Source[] | SourceDict;
export interface SourceDict {
  [key: string]: Source;
}

// Containers with something to evaluate below them. Any other is data, and is never walked for being a variable.
const unrendered = new WeakSet<object>();

export function needsRendering(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return value instanceof Template || value instanceof Deferred || value instanceof ScopeView || unrendered.has(value);
}

/** Call this on a list or dict that you assembled from trusted parts, or they will not be rendered. */
export function assembled<T extends readonly Source[] | Readonly<SourceDict>>(container: T): T {
  if (Object.values(container).some(needsRendering)) unrendered.add(container);
  return container;
}

export function looksLikeTemplate(text: string): boolean {
  return /\{[{%#]/.test(text) || text.startsWith('#jinja2:');
}

const LONGEST_CONDITION = 1000;

/** `when: "{{ condition }}"` evaluates the string that it is given, but only one that an author wrote. These are they. */
export class WrittenTexts {
  readonly #texts = new Set<string>();
  readonly #included = new Set<WrittenTexts>();

  add(text: string): void {
    if (text.length <= LONGEST_CONDITION) this.#texts.add(text);
  }

  /** Counts another's texts too, without changing it. */
  include(other: WrittenTexts | undefined): this {
    if (other) this.#included.add(other);
    return this;
  }

  has(text: string): boolean {
    return this.#texts.has(text) || [...this.#included].some((other) => other.has(text));
  }
}

export function trustText(text: string, position?: Position, written?: WrittenTexts): string | Template {
  if (looksLikeTemplate(text)) return new Template(text, position);
  written?.add(text);
  return text;
}

export interface TrustOptions {
  /** Is given each string that holds no template. */
  readonly written?: WrittenTexts | undefined;
  /** Where `value` itself is, and the fallback for what is inside it. */
  readonly position?: Position | undefined;
  readonly positionOf?: (container: object, key: string | number) => Position | undefined;
  /** Converts a dict or another object, such as a `!vault` or `!unsafe` node. `undefined` keeps it. */
  readonly convert?: (node: object, locate: () => Position | undefined) => Source | undefined;
}

/** Copies parsed YAML, turning each string that holds Jinja into a `Template`. */
export function trust(value: unknown, options: TrustOptions = {}): Source {
  // An alias is copied once, however often it is used.
  const copies = new Map<object, Source>();

  function visit(node: unknown, locate: () => Position | undefined): Source {
    if (typeof node === 'string')
      return trustText(node, looksLikeTemplate(node) ? locate() : undefined, options.written);
    if (typeof node !== 'object' || node === null) return node as Source;
    const converted = Array.isArray(node) ? undefined : options.convert?.(node, locate);
    if (converted !== undefined) return converted;
    if (!Array.isArray(node) && !isDict(node)) return node as Source;
    const child = (item: unknown, key: string | number): Source =>
      visit(item, () => options.positionOf?.(node, key) ?? locate());
    let copy = copies.get(node);
    if (copy !== undefined) return copy;
    if (Array.isArray(node)) {
      copy = assembled(node.map(child));
    } else {
      const dict: SourceDict = {};
      for (const [key, item] of dictEntries(node)) dictSet(dict, key, child(item, String(key?.valueOf() ?? key)));
      copy = assembled(dict);
    }
    copies.set(node, copy);
    return copy;
  }

  return visit(value, () => options.position);
}
