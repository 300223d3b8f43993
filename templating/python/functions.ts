import { PythonObject } from '../../module_utils/python/objects.ts';
import { didYouMean } from '../../module_utils/suggest.ts';
import { dictSet } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import type { Scope } from '../runtime/scope.ts';
import type { Mapping } from './protocols.ts';

export type Invoke = (scope: Scope, args: readonly unknown[], keywords: Mapping | undefined) => unknown;

/** The only thing that a template can call. */
export class Callable extends PythonObject {
  readonly typeName: string = 'function';
  readonly name: string;
  readonly invoke: Invoke;

  constructor(name: string, invoke: Invoke) {
    super();
    this.name = name;
    this.invoke = invoke;
  }

  repr(): string {
    return `<function ${this.name}>`;
  }
}

/** For a function that is used as a value, as `list.items` is when the key was meant. */
export function callHint(value: unknown): string | undefined {
  if (!(value instanceof Callable)) return undefined;
  return `To call it, write ${value.name}(). To read a key of that name, write ['${value.name}'].`;
}

/**
 * Functions under their Python signatures, such as `'default|d(value, fallback?, *rest, **options)'`.
 * Arguments arrive in that order, `undefined` where an optional one was not given.
 */
export type Table<First = unknown> = Readonly<
  Record<string, (this: Scope, first: First, ...rest: unknown[]) => unknown>
>;

function bind(name: string, parameterList: string, body: Table[string]): Invoke {
  const written = parameterList.split(', ').filter((parameter) => parameter !== '');
  const plain = written.filter((parameter) => !parameter.startsWith('*'));
  const names = plain.map((parameter) => parameter.replace('?', ''));
  const required = plain.filter((parameter) => !parameter.endsWith('?')).length;
  const takesRest = written.some((parameter) => /^\*\w/.test(parameter));
  const takesOptions = written.some((parameter) => parameter.startsWith('**'));

  return (scope, args, keywords) => {
    if (args.length > names.length && !takesRest) fail(`${name}() was given too many arguments`);
    const bound = names.map((_, index) => args[index]);
    const options: Mapping = {};
    for (const [keyword, value] of keywords ? Object.entries(keywords) : []) {
      const index = names.indexOf(keyword);
      if (bound[index] !== undefined) fail(`${name}() got multiple values for argument '${keyword}'`);
      if (index >= 0) bound[index] = value;
      else if (takesOptions) dictSet(options, keyword, value);
      else fail(`${name}() got an unexpected keyword argument '${keyword}'`, didYouMean(keyword, names));
    }
    const absent = bound.indexOf(undefined);
    if (absent >= 0 && absent < required) fail(`${name}() is missing the argument '${names[absent]}'`);
    if (takesRest) bound.push(args.slice(names.length));
    if (takesOptions) bound.push(options);
    return body.apply(scope, bound as [unknown]);
  };
}

/** Finds functions by name. The tables are indexed on first use, and a signature is read when it is first called for. */
export class Library<First = unknown> {
  readonly #tables: () => readonly Table<First>[];
  #index: Map<string, Invoke | readonly [string, Table<First>[string]]> | undefined;

  constructor(tables: () => readonly Table<First>[]) {
    this.#tables = tables;
  }

  #entries(): Map<string, Invoke | readonly [string, Table<First>[string]]> {
    if (this.#index) return this.#index;
    this.#index = new Map();
    for (const [signature, body] of this.#tables().flatMap((table) => Object.entries(table))) {
      const [names = '', parameters = ''] = signature.slice(0, -1).split('(');
      for (const name of names.split('|')) this.#index.set(name, [parameters, body]);
    }
    return this.#index;
  }

  names(): string[] {
    return [...this.#entries().keys()];
  }

  /** Each name with its parameters, as its table writes them. */
  signatures(): Map<string, string> {
    const written = this.#tables().flatMap((table) => Object.keys(table));
    return new Map(
      written.flatMap((signature) => {
        const [names = '', parameters = ''] = signature.slice(0, -1).split('(');
        return names.split('|').map((name) => [name, parameters] as const);
      }),
    );
  }

  find(name: string): Invoke | undefined {
    const entry = this.#entries().get(name);
    if (typeof entry !== 'object') return entry;
    const invoke = bind(name, entry[0], entry[1] as Table[string]);
    this.#entries().set(name, invoke);
    return invoke;
  }

  /** The function with `self` as its first argument. */
  method(self: First, name: string): Callable | undefined {
    const invoke = this.find(name);
    return invoke && new Callable(name, (scope, args, keywords) => invoke(scope, [self, ...args], keywords));
  }
}
