/** `lookup()`, `query()` and `with_`: what is common to every lookup. */
import { errorCode, errorMessage, RunbookError } from '../../module_utils/errors.ts';
import { type Dict, dictEntries, dictFrom, type Value } from '../../module_utils/values.ts';
import { Fault, fail, isProviderError, LimitFault } from '../errors.ts';
import { firstUndefined, pluginFailure } from '../plugin-errors.ts';
import { shortName } from '../plugin-names.ts';
import { asUndefined, OMIT, Undefined } from '../python/markers.ts';
import { isList, isMapping, type Mapping, truthy } from '../python/protocols.ts';
import { toData } from '../runtime/finalize.ts';
import type { Scope } from '../runtime/scope.ts';
import { after, type Awaitable, catching } from '../waiting.ts';
import { baseContext } from './context.ts';
import { type FoundLookup, findLookup } from './index.ts';

/** first_found passes over the names that cannot be worked out. */
function withoutUndefined(value: unknown): unknown {
  const isDefined = (item: unknown): boolean => !(item instanceof Undefined);
  if (isList(value)) return value.filter(isDefined).map(withoutUndefined);
  if (!isMapping(value)) return value;
  return dictFrom(
    dictEntries(value).flatMap(([key, item]) => (isDefined(item) ? [[key, withoutUndefined(item)]] : [])),
  );
}

interface Call {
  readonly name: string;
  readonly lookup: FoundLookup;
  readonly terms: unknown;
  readonly options: Mapping;
  readonly defaultFolder: string;
}

function run(scope: Scope, { name, lookup, terms, options, defaultFolder }: Call): Awaitable<Value[]> {
  const { evaluation } = scope;
  const prepare = (given: unknown): unknown =>
    lookup.toArgument(shortName(name) === 'first_found' ? withoutUndefined(given) : given);
  const [termValues, optionValues] = [prepare(terms) as Value[], prepare(options) as Dict];
  // `default=omit` is the one place where a lookup hands omit on.
  if (options.default === OMIT && lookup.toArgument === toData) Object.assign(optionValues, { default: OMIT });
  evaluation.beforeRead('lookup', shortName(name));
  const items = catching(
    () => lookup.run(termValues, optionValues, { ...baseContext(scope), scope, defaultFolder }),
    (cause) => {
      if (cause instanceof RunbookError || !errorCode(cause)) throw cause;
      throw new Fault(errorMessage(cause), { cause });
    },
  );
  return items instanceof Promise ? items.finally(() => evaluation.throwIfStopped()) : items;
}

/** What `lookup()` makes of a list. */
function unwrap(items: readonly unknown[]): unknown {
  if (items.length === 1) return items[0];
  return items.length > 0 && items.every((item) => typeof item === 'string') ? items.join(',') : items;
}

export function callLookup(scope: Scope, name: string, terms: readonly unknown[], keywords: Mapping): unknown {
  const { wantlist = false, errors = 'strict', allow_unsafe: _, ...options } = keywords;
  const marker = shortName(name) === 'first_found' ? undefined : firstUndefined(terms, keywords);
  if (marker) return scope.settle(marker);
  if (errors !== 'strict' && errors !== 'warn' && errors !== 'ignore')
    fail("errors must be 'strict', 'warn' or 'ignore'");
  const { environment } = scope.evaluation;
  const call = { name, lookup: findLookup(name, environment), terms, options, defaultFolder: 'files' };
  return catching(
    () =>
      after(run(scope, call), (found) => {
        const items = scope.own(found) as unknown[];
        return truthy(wantlist) ? items : unwrap(items);
      }),
    (error) => {
      const fatal =
        !(error instanceof RunbookError) || isProviderError(error) || (error.cause ?? error) instanceof LimitFault;
      if (errors === 'strict' || fatal || asUndefined(error)) return scope.settle(pluginFailure('lookup', name, error));
      scope.evaluation.beforeRead('run-time', `a ${shortName(name)} lookup that failed`);
      if (errors === 'warn') environment.context.warn(`The lookup plugin '${name}' failed: ${error.message}`);
      return truthy(wantlist) ? [] : null;
    },
  );
}

export function callLoopLookup(scope: Scope, name: string, given: unknown, defaultFolder: string): Awaitable<Value[]> {
  const terms = isList(given) ? given : [given];
  return catching(
    () => {
      const lookup = findLookup(name, scope.evaluation.environment);
      const items = run(scope, { name, lookup, terms, options: {}, defaultFolder });
      return after(items, (found) => toData(found) as Value[]);
    },
    (error) => {
      throw pluginFailure('lookup', name, error).error();
    },
  );
}
