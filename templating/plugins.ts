/** Finds and applies filters and tests, ours and the user's. */
import { errorMessage } from '../module_utils/errors.ts';
import { didYouMean } from '../module_utils/suggest.ts';
import { dictEntries, dictFrom, makeInteger, type Value } from '../module_utils/values.ts';
import type { ExternalPlugin, PluginKind, PluginSources, Plugins, UserFunction } from './environment.ts';
import { Fault, fail } from './errors.ts';
import { filters } from './filters/index.ts';
import { tests } from './jinja-tests/index.ts';
import { externalContext } from './lookups/context.ts';
import { COMPARE_UNDEFINED, noteFilterResult, olderFilters, onUndefined } from './older/plugins.ts';
import { firstUndefined, pluginFailure } from './plugin-errors.ts';
import { shortName } from './plugin-names.ts';
import type { Invoke } from './python/functions.ts';
import { defined } from './python/markers.ts';
import { isList, isMapping, isScalar, type Mapping, truthy } from './python/protocols.ts';
import { toData, toExternal, withoutRange } from './runtime/finalize.ts';
import type { Scope } from './runtime/scope.ts';
import { NotReady, readEach } from './waiting.ts';

/** What a user's function returned, as data that a template can safely hold. */
export function fromUser(value: unknown): Value {
  if (value === undefined) return null;
  if (typeof value === 'bigint') return makeInteger(value);
  if (value instanceof Date) return value.toISOString();
  if (isList(value)) return value.map(fromUser);
  if (isMapping(value))
    return dictFrom(dictEntries(value).flatMap(([key, item]) => (item === undefined ? [] : [[key, fromUser(item)]])));
  if (typeof value !== 'function' && typeof value !== 'symbol' && isScalar(value)) return value;
  return fail('only text, numbers, booleans, null, dates, arrays and plain objects can be returned');
}

interface Plugin {
  readonly invoke: Invoke;
  /** Whether it is a user's function, whose results and errors may be anything. */
  readonly isOwn?: boolean;
  /** For an external one, which may be given before that is known. */
  readonly exists?: (() => Promise<boolean>) | undefined;
}

function toFault(cause: unknown): Fault {
  return new Fault(errorMessage(cause), { cause });
}

function userInvoke(body: UserFunction): Invoke {
  return (_, args, keywords) => {
    const [input = null, ...rest] = [...args, ...(keywords ? [keywords] : [])].map((arg) => fromUser(toData(arg)));
    try {
      return body(input, ...rest);
    } catch (cause) {
      throw toFault(cause);
    }
  };
}

function externalInvoke(plugin: ExternalPlugin): Invoke {
  return (scope, args, keywords = {}) => {
    scope.evaluation.beforeRead('run-time', "a Python plugin's result");
    return plugin(toExternal(args) as unknown[], toExternal(keywords) as Mapping, externalContext(scope)).then(
      (value) => scope.own(value ?? null),
    );
  };
}

export function pluginNames(kind: PluginKind, plugins: Plugins | undefined): string[] {
  return [...(kind === 'filter' ? filters : tests).names(), ...(plugins?.[`${kind}s`]?.keys() ?? [])];
}

export function findPlugin(
  kind: PluginKind,
  name: string,
  { plugins, external, overridden, older }: PluginSources,
): Plugin | undefined {
  const own = (kind === 'filter' ? plugins?.filters : plugins?.tests)?.get(name);
  if (own) return { invoke: userInvoke(own), isOwn: true };
  const replaced = older && kind === 'filter' ? olderFilters.find(shortName(name)) : undefined;
  const builtin = replaced ?? (kind === 'filter' ? filters : tests).find(shortName(name));
  if (builtin && !(overridden?.size && overridden.has(`${kind} ${name}`))) return { invoke: builtin };
  const other = external?.(kind, name);
  return other && { exists: other.exists, invoke: externalInvoke(other) };
}

const SEES_UNDEFINED = new Set(['default', 'd', 'mandatory', 'ternary', 'type_debug', 'defined', 'undefined']);

/** These read every item of the lists that they are given, so that one undefined item makes their value undefined. */
const READS_ITEMS = new Set(
  'list reverse flatten zip zip_longest product permutations combinations batch slice'.split(' '),
);

export function applyPlugin(
  kind: PluginKind,
  name: string,
  scope: Scope,
  args: readonly unknown[],
  keywords?: Mapping,
): unknown {
  const { environment } = scope.evaluation;
  const { invoke, isOwn } =
    findPlugin(kind, name, environment) ??
    fail(`No ${kind} named '${name}'`, didYouMean(name, pluginNames(kind, environment.plugins)));
  const marker = firstUndefined(args, keywords);
  if (marker && !SEES_UNDEFINED.has(shortName(name)) && !(scope.older && COMPARE_UNDEFINED.has(shortName(name))))
    return scope.older ? onUndefined(kind, shortName(name), marker) : marker;
  const finish = (returned: unknown): unknown => {
    try {
      const result = isOwn ? fromUser(returned) : returned;
      if (kind === 'test') return truthy(result);
      if (scope.older) noteFilterResult(scope.older, shortName(name), result);
      if (typeof result !== 'object') return result;
      if (!scope.older && READS_ITEMS.has(shortName(name)))
        for (const list of [...args, result].filter(isList)) readEach(list, defined);
      return withoutRange(result);
    } catch (error) {
      return error instanceof NotReady
        ? error.until.then(() => finish(returned))
        : scope.settle(pluginFailure(kind, name, error));
    }
  };
  // `after` and `catching`, written out: this runs for each item of `map` and `select`.
  let returned: unknown;
  try {
    returned = invoke(scope, args, keywords);
  } catch (error) {
    if (!(error instanceof NotReady)) return scope.settle(pluginFailure(kind, name, error));
    return error.until.then(() => applyPlugin(kind, name, scope, args, keywords));
  }
  if (!(returned instanceof Promise)) return finish(returned);
  return returned.then(
    (value) => {
      scope.evaluation.throwIfStopped();
      return finish(value);
    },
    (error: unknown) => scope.settle(pluginFailure(kind, name, isOwn ? toFault(error) : error)),
  );
}
