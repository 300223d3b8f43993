import type { RunContext, TemplateOptions } from '../module_utils/module.ts';
import type { Dict, Value } from '../module_utils/values.ts';
import type { Variables, WrittenTexts } from './source.ts';

export interface LookupContext extends RunContext {
  /** The folders that relative files are sought in: role, task file, playbook. */
  readonly searchPath: readonly string[];
  /** Looks in `folder` under each entry of the search path, then in the entry itself. */
  findFile(name: string, folder: string): string | undefined;
  /** A variable, rendered. */
  variable(name: string): Value | undefined;
  variableNames(): string[];
  renderFile(path: string, options?: TemplateOptions): Value;
}

/** Gives a list: `query` and `with_` use it as it is, and `lookup` unwraps one item or joins strings with commas. */
export type Lookup = (terms: Value[], options: Dict, context: LookupContext) => Value[] | Promise<Value[]>;

/** A user's filter or test. Keyword arguments, if there are any, come as one last object. */
export type UserFunction = (input: Value, ...args: Value[]) => unknown;

export interface Plugins {
  readonly filters?: ReadonlyMap<string, UserFunction> | undefined;
  readonly tests?: ReadonlyMap<string, UserFunction> | undefined;
  readonly lookups?: ReadonlyMap<string, Lookup> | undefined;
}

export type PluginKind = 'filter' | 'test';

export interface ExternalContext extends Omit<LookupContext, 'variable' | 'renderFile'> {
  /** A variable, rendered, or `undefined` if there is none. */
  variable(name: string): Promise<unknown>;
}

/**
 * A plugin that runs elsewhere. A filter or test has its input as the first of `args`, and a lookup its terms.
 * What goes in and comes out is a `Value` that may also hold tuples, `DateTime` and `TimeDelta`.
 */
export type ExternalPlugin = (
  args: unknown[],
  keywords: Record<string, unknown>,
  context: ExternalContext,
) => Promise<unknown>;

/** It may give a plugin that turns out not to exist, and then gives `exists` too. */
export type FindExternal = (
  kind: PluginKind | 'lookup',
  name: string,
) => (ExternalPlugin & { readonly exists?: () => Promise<boolean> }) | undefined;

/** Where plugins come from, apart from the builtins. */
export type PluginSources = Pick<Environment, 'plugins' | 'external' | 'overridden' | 'older'>;

/**
 * A lookup or an environment variable by its name, or a file or pattern by its absolute path. `run-time` is anything
 * else that may differ from run to run, by a phrase such as "the time".
 */
export type ReadKind = 'lookup' | 'env' | 'file' | 'run-time';

export interface TimeLimit {
  readonly seconds: number;
  /** Is thrown as it is. */
  readonly failure: Error;
}

/** The rules of ansible-core 2.15 to 2.18. `native` is for its `jinja2_native` setting. */
export type OlderRules = 'literals' | 'native';

/** All that a template can reach. It is cheap to make one for each task or loop item. */
export interface Environment {
  readonly variables: Variables;
  /** Ansible's `ansible_search_path`, ending with the playbook's folder. */
  readonly searchPath: readonly string[];
  readonly context: RunContext;
  /** The strings that a condition in `{{ }}` may give, to be evaluated in turn. */
  readonly written?: WrittenTexts | undefined;
  readonly older?: OlderRules | undefined;
  readonly plugins?: Plugins | undefined;
  /** Is asked for a name, as it was written, that neither `plugins` nor a builtin has. */
  readonly external?: FindExternal | undefined;
  /** As `filter NAME`: the builtins in whose place `external` is asked. */
  readonly overridden?: ReadonlySet<string> | undefined;
  /** Is told of each read of the outside world before it happens, and of files that turn out not to exist. */
  readonly onRead?: ((kind: ReadKind, name: string) => void) | undefined;
  /** Is given each lookup's short name, and may throw to keep it from running. */
  readonly beforeLookup?: ((name: string) => void) | undefined;
  /** The task's `timeout`, for regular expressions. It is asked for only when one is slow, and counts from then. */
  readonly regexTimeout?: (() => Promise<TimeLimit | undefined>) | undefined;
  /** In a plan: by path, the content that earlier tasks would have written. */
  readonly previewedFiles?: ReadonlyMap<string, Buffer> | undefined;
  /** In a plan, where the `password` lookup saves nothing. */
  readonly readOnly?: boolean | undefined;
  /** The run's configuration, under Ansible's names. */
  readonly settings?: (() => Dict) | undefined;
  /** For the `inventory_hostnames` lookup. */
  readonly matchHosts?: ((pattern: string) => string[]) | undefined;
  /** For the `unvault` filter and lookup, and encrypted files that a lookup reads. Without `secret`, the run's own. */
  readonly decrypt?: ((vaultText: string, secret?: string) => string) | undefined;
}
