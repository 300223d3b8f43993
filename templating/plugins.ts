/** Finds and applies filters and tests, ours and the user's. */
import { errorMessage, RunbookError } from '../module_utils/errors.ts';
import { didYouMean } from '../module_utils/suggest.ts';
import { dictEntries, dictFrom, makeInteger, type Value } from '../module_utils/values.ts';
import type { Plugins, UserFunction } from './environment.ts';
import { Fault, fail, LimitFault, TemplateError, UndefinedError, UndefinedFault } from './errors.ts';
import { filters } from './filters/index.ts';
import type { Invoke } from './python/functions.ts';
import { defined, Undefined } from './python/markers.ts';
import { isList, isMapping, isScalar, type Mapping, truthy } from './python/protocols.ts';
import { isForeign, type Scope } from './runtime/scope.ts';
import { toData, withoutRange } from './runtime/settle.ts';
import { tests } from './jinja-tests/index.ts';

export type PluginKind = 'filter' | 'test';

/** The plugins that live in another collection than ansible.builtin. */
const COLLECTIONS = new Map([
  ...'cartesian dict dict_kv filetree flattened groupby_as_dict json_query lists_mergeby random_string version_sort'
    .split(' ')
    .map((name): [string, string[]] => [name, ['community.general']]),
  ['index_of', ['ansible.utils']],
  ['k8s_config_resource_name', ['kubernetes.core', 'community.kubernetes']],
  ['k8s', ['kubernetes.core', 'community.kubernetes']],
  ['kustomize', ['kubernetes.core', 'community.kubernetes']],
]);

/** The name without its collection, if that is the right one. */
export function shortName(name: string): string {
  const dot = name.lastIndexOf('.');
  if (dot < 0) return name;
  const short = name.slice(dot + 1);
  const homes = ['ansible.builtin', 'ansible.legacy', ...(COLLECTIONS.get(short) ?? [])];
  return homes.includes(name.slice(0, dot)) ? short : name;
}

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

function userInvoke(name: string, body: UserFunction): Invoke {
  return (scope, args, keywords) => {
    const [input = null, ...rest] = [...args, ...(keywords ? [keywords] : [])].map((arg) => fromUser(toData(arg)));
    const refuse = (cause: unknown): never => {
      throw new Fault(errorMessage(cause), { cause });
    };
    const result = scope.session.once(`function ${name}`, () => {
      try {
        const returned = body(input, ...rest);
        return returned instanceof Promise ? returned.catch(refuse) : returned;
      } catch (cause) {
        return refuse(cause);
      }
    });
    return fromUser(result);
  };
}

export function pluginNames(kind: PluginKind, plugins: Plugins | undefined): string[] {
  return [...(kind === 'filter' ? filters : tests).names(), ...(plugins?.[`${kind}s`]?.keys() ?? [])];
}

export function findPlugin(kind: PluginKind, name: string, plugins: Plugins | undefined): Invoke | undefined {
  const own = (kind === 'filter' ? plugins?.filters : plugins?.tests)?.get(name);
  return own ? userInvoke(name, own) : (kind === 'filter' ? filters : tests).find(shortName(name));
}

/** Inside a call, the use of something undefined makes the call's value undefined, so that `default` still applies. */
export function asMarker(error: unknown): Undefined | undefined {
  const isUndefined = error instanceof UndefinedFault || error instanceof UndefinedError;
  return isUndefined && !isForeign(error) ? new Undefined(() => error) : undefined;
}

export function orMarker(attempt: () => unknown): unknown {
  try {
    return attempt();
  } catch (error) {
    const marker = asMarker(error);
    if (marker) return marker;
    throw error;
  }
}

/** What a plugin's error becomes: a marker if it used something undefined, or else an error that names the plugin. */
export function pluginFailure(kind: PluginKind | 'lookup', name: string, error: unknown): Undefined {
  if (isForeign(error) || !(error instanceof RunbookError) || error instanceof LimitFault) throw error;
  const marker = asMarker(error);
  if (marker) return marker;
  if (error instanceof TemplateError) throw error;
  const { hint, position } = error;
  throw new Fault(`The ${kind} plugin '${name}' failed: ${error.message}`, {
    hint,
    position: position?.file === '<string>' ? undefined : position,
    cause: error,
  });
}

const SEES_UNDEFINED = new Set(['default', 'd', 'mandatory', 'ternary', 'type_debug', 'defined', 'undefined']);

/** These read every item of the lists that they are given, so that one undefined item makes their value undefined. */
const READS_ITEMS = new Set(
  'list reverse flatten zip zip_longest product permutations combinations batch slice'.split(' '),
);

export function firstUndefined(args: readonly unknown[], keywords: Mapping | undefined): unknown {
  const isUndefined = (value: unknown): boolean => value instanceof Undefined;
  return args.find(isUndefined) ?? (keywords && Object.values(keywords).find(isUndefined));
}

export function applyPlugin(
  kind: PluginKind,
  name: string,
  scope: Scope,
  args: readonly unknown[],
  keywords?: Mapping,
): unknown {
  const { plugins } = scope.session.environment;
  const invoke =
    findPlugin(kind, name, plugins) ?? fail(`No ${kind} named '${name}'`, didYouMean(name, pluginNames(kind, plugins)));
  const marker = firstUndefined(args, keywords);
  if (marker && !SEES_UNDEFINED.has(shortName(name))) return marker;
  try {
    const result = invoke(scope, args, keywords);
    if (kind === 'test') return truthy(result);
    if (READS_ITEMS.has(shortName(name))) for (const list of [...args, result].filter(isList)) list.forEach(defined);
    return withoutRange(result);
  } catch (error) {
    return pluginFailure(kind, name, error);
  }
}
