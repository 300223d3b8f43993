/** Reads variables. A list or dict that holds templates is read as a copy whose items render when first touched. */
import type { TemplateOptions } from '../../module_utils/module.ts';
import { isTuple, tuple } from '../../module_utils/python/objects.ts';
import { dictGet, dictKeys, isDict, reserveKey } from '../../module_utils/values.ts';
import { orMarker } from '../plugins.ts';
import type { Mapping } from '../python/protocols.ts';
import {
  Deferred,
  needsRendering,
  ScopeView,
  type Source,
  type SourceDict,
  Template,
  type Variables,
} from '../source.ts';
import { renderTemplate } from './render.ts';
import { type Session, Suspension } from './session.ts';

const copies = new WeakSet<object>();
const foreignErrors = new WeakSet<object>();

/** Whether a list or dict is a template's own copy of a variable, or of a part of one. */
export function isVariableCopy(container: object): boolean {
  return copies.has(container);
}

/** Whether an error came from the provider of the variables, who expects to get it back as it is. */
export function isForeign(error: unknown): boolean {
  return error instanceof Object && foreignErrors.has(error);
}

function provided<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof Object) foreignErrors.add(error);
    throw error;
  }
}

function defineLazily(container: object, key: string | number, produce: () => unknown, enumerable = true): void {
  const set = (value: unknown): unknown => {
    Object.defineProperty(container, key, { value, writable: true, enumerable, configurable: true });
    return value;
  };
  Object.defineProperty(container, key, { get: () => set(produce()), set, enumerable, configurable: true });
}

export function overlay(variables: Variables, extra: Readonly<SourceDict>): Variables {
  return {
    get: (name) => (Object.hasOwn(extra, name) ? extra[name] : variables.get(name)),
    names: () => new Set([...variables.names(), ...Object.keys(extra)]),
  };
}

/** The variables as one template sees them. Each is rendered once in it, and afresh in the next. */
export class Scope {
  readonly session: Session;
  readonly variables: Variables;
  /** The folder of the template file being rendered, where its includes are also sought. */
  readonly folder: string | undefined;
  /** The delimiters and whitespace rules of that file, which hold for its includes too. */
  readonly options: TemplateOptions | undefined;
  readonly #known = new Map<string, unknown>();

  constructor(
    session: Session,
    variables: Variables = session.environment.variables,
    folder?: string,
    options?: TemplateOptions,
  ) {
    this.session = session;
    this.variables = variables;
    this.folder = folder;
    this.options = options;
  }

  read(name: string): unknown {
    let value = this.#known.get(name);
    if (value === undefined) {
      const source = provided(() => this.variables.get(name));
      if (source === undefined) return undefined;
      value = this.open(source);
      this.#known.set(name, value);
    }
    return value;
  }

  asDict(): Mapping {
    const dict: Mapping = {};
    for (const name of provided(() => [...this.variables.names()])) {
      defineLazily(dict, reserveKey(dict, name), () => this.read(name) ?? null);
    }
    return dict;
  }

  open(source: Source): unknown {
    if (typeof source !== 'object' || source === null) return source;
    if (source instanceof Template) return this.#render(source);
    if (source instanceof ScopeView) return new Scope(this.session, provided(source.variables)).asDict();
    if (source instanceof Deferred) {
      const value = provided(() => source.read());
      if (value instanceof Promise) throw new Suspension(value);
      return this.open(value);
    }
    if (!this.session.isolated && !needsRendering(source)) return source;
    return Array.isArray(source) ? this.#copyList(source) : isDict(source) ? this.#copyDict(source) : source;
  }

  #render(template: Template): unknown {
    return orMarker(() =>
      this.session.descend(() => renderTemplate(template, new Scope(this.session, this.variables))),
    );
  }

  #isLazy(item: unknown): boolean {
    return this.session.isolated ? typeof item === 'object' && item !== null : needsRendering(item);
  }

  #copyList(list: readonly Source[]): unknown[] {
    const copy = isTuple(list) ? tuple([...list]) : [...list];
    for (const [index, item] of list.entries())
      if (this.#isLazy(item)) defineLazily(copy, index, () => this.open(item));
    copies.add(copy);
    return copy;
  }

  #copyDict(dict: Readonly<SourceDict>): Mapping {
    const copy: Mapping = {};
    for (const key of dictKeys(dict)) {
      const item = dictGet(dict, key) ?? null;
      if (this.#isLazy(item) || key === '__proto__') defineLazily(copy, reserveKey(copy, key), () => this.open(item));
      else copy[reserveKey(copy, key)] = item;
    }
    // hostvars has the implicit localhost as a key that can be read and is not listed.
    for (const name of Object.getOwnPropertyNames(dict)) {
      if (!Object.hasOwn(copy, name)) defineLazily(copy, name, () => this.open(dict[name] ?? null), false);
    }
    copies.add(copy);
    return copy;
  }
}
