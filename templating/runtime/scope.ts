/** Reads variables. A list or dict that holds templates is read as a copy whose items render when first touched. */
import type { TemplateOptions } from '../../module_utils/module.ts';
import { isTuple, tuple } from '../../module_utils/python/objects.ts';
import { dictGet, dictKeys, isDict, reserveKey } from '../../module_utils/values.ts';
import { providerError } from '../errors.ts';
import { type Conversion, OlderRendering } from '../older/output.ts';
import { isWritten } from '../older/provenance.ts';
import { defined, orUndefined } from '../python/markers.ts';
import type { Mapping } from '../python/protocols.ts';
import {
  Deferred,
  KeptText,
  needsRendering,
  ScopeView,
  type Source,
  type SourceDict,
  Template,
  type Variables,
} from '../source.ts';
import type { Copying } from '../syntax/copying.ts';
import { after, readerOf } from '../waiting.ts';
import type { Evaluation } from './evaluation.ts';
import { finalizeAsWritten } from './finalize.ts';

const READ_IN_PARTS = ['hostvars', 'ansible_facts'];

const copies = new WeakSet<object>();

/** Whether a list or dict is a template's own copy of a variable, or of a part of one. */
export function isVariableCopy(container: object): boolean {
  return copies.has(container);
}

function provided<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw providerError(error);
  }
}

function defineLazily(container: object, key: string | number, produce: () => unknown, enumerable = true): void {
  const set = (value: unknown): unknown => {
    Object.defineProperty(container, key, { value, writable: true, enumerable, configurable: true });
    return value;
  };
  let read: (() => unknown) | undefined;
  Object.defineProperty(container, key, {
    get: () => set((read ??= readerOf(produce))()),
    set,
    enumerable,
    configurable: true,
  });
}

export function overlay(variables: Variables, extra: Readonly<SourceDict>): Variables {
  return {
    get: (name) => (Object.hasOwn(extra, name) ? extra[name] : variables.get(name)),
    names: () => new Set([...variables.names(), ...Object.keys(extra)]),
  };
}

/** The variables as one template sees them. Each is rendered once in it, and afresh in the next. */
export class Scope {
  readonly evaluation: Evaluation;
  readonly variables: Variables;
  /** The folder of the template file being rendered, where its includes are also sought. */
  readonly folder: string | undefined;
  /** The delimiters and whitespace rules of that file, which hold for its includes too. */
  readonly options: TemplateOptions | undefined;
  /** Whether lists and dicts are read as the template's own copies, which it may change. */
  copying: Copying = 'none';
  /** Set under the rules of ansible-core 2.18 and before. */
  readonly older: OlderRendering | undefined;
  readonly #known = new Map<string, unknown>();

  constructor(
    evaluation: Evaluation,
    variables: Variables = evaluation.environment.variables,
    folder?: string,
    options?: TemplateOptions,
    older = evaluation.environment.older && new OlderRendering(evaluation.environment.older),
  ) {
    this.evaluation = evaluation;
    this.variables = variables;
    this.folder = folder;
    this.options = options;
    this.older = older;
  }

  /** The scope of a template that this one renders. */
  inner(variables = this.variables, folder?: string, options?: TemplateOptions, conversion?: Conversion): Scope {
    const scope = new Scope(this.evaluation, variables, folder, options, this.older?.inner(conversion));
    if (this.copying !== 'none') scope.copying = 'all';
    return scope;
  }

  /** Gives `undefined` if there is no such variable, and a promise if it has to wait. */
  read(name: string): unknown {
    const known = this.#known.get(name);
    if (known !== undefined) return known;
    const source = this.sourceOf(name);
    if (source === undefined) return undefined;
    const value = this.older ? this.#openWhole(name, source) : this.open(source);
    this.#known.set(name, value);
    // So that later reads need not wait.
    return value instanceof Promise ? value.then((ready: unknown) => this.#known.set(name, ready).get(name)) : value;
  }

  /** The value of a call that met something undefined. Under the older rules it fails, and `default` cannot help. */
  settle(value: unknown): unknown {
    return this.older ? defined(value) : value;
  }

  /** Makes a call whose value is undefined if it uses something that is, but for the older rules. */
  attempt(call: () => unknown): unknown {
    return this.older ? call() : orUndefined(call);
  }

  sourceOf(name: string): Source | undefined {
    return provided(() => this.variables.get(name));
  }

  /** Under the older rules a variable renders whole, so one undefined item makes all of it undefined. */
  #openWhole(name: string, source: Source): unknown {
    const { evaluation } = this;
    const { written } = evaluation.environment;
    evaluation.hasReadData ||= !written || !isWritten(source, written);
    const isContainer = Array.isArray(source) || isDict(source);
    if (!isContainer || !needsRendering(source) || READ_IN_PARTS.includes(name)) return this.open(source);
    const copy = this.open(source);
    return orUndefined(() => after(copy, finalizeAsWritten));
  }

  asDict(): Mapping {
    const dict: Mapping = {};
    for (const name of provided(() => [...this.variables.names()])) {
      defineLazily(dict, reserveKey(dict, name), () => this.read(name) ?? null);
    }
    return dict;
  }

  /** A variable's value as a template holds it, or a promise of that. */
  open(source: Source): unknown {
    if (typeof source !== 'object' || source === null) return source;
    if (source instanceof Template) return this.#render(source);
    if (source instanceof ScopeView) return this.inner(provided(source.variables)).asDict();
    if (source instanceof KeptText) this.older?.keep(source.text);
    if (source instanceof Deferred) {
      const value = provided(() => source.read());
      return after(value, (ready) => this.open(ready));
    }
    return needsRendering(source) ? this.#copy(source) : this.own(source);
  }

  /** Data that others may hold too, such as what a lookup gave, in a form that this template may change. */
  own(data: unknown): unknown {
    return this.copying === 'all' ? this.#copy(data as Source) : data;
  }

  #render(template: Template): unknown {
    const { evaluation } = this;
    return orUndefined(() => evaluation.descend(() => evaluation.evaluator.renderTemplate(template, this.inner())));
  }

  #isLazy(item: unknown): boolean {
    return this.copying === 'all' ? typeof item === 'object' && item !== null : needsRendering(item);
  }

  #copy(source: Source): unknown {
    return Array.isArray(source) ? this.#copyList(source) : isDict(source) ? this.#copyDict(source) : source;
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
