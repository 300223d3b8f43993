/** `lookup()`, `query()` and `with_`: what is common to every lookup. */
import { existsSync } from 'node:fs';
import { errorCode, errorMessage, RunbookError } from '../../module_utils/errors.ts';
import { expandPath } from '../../module_utils/files.ts';
import { type Dict, dictEntries, dictFrom, type Value } from '../../module_utils/values.ts';
import { Fault, fail, LimitFault } from '../errors.ts';
import { asMarker, firstUndefined, pluginFailure, shortName } from '../plugins.ts';
import { OMIT, Undefined } from '../python/markers.ts';
import { isList, isMapping, type Mapping, truthy } from '../python/protocols.ts';
import { renderTemplateFile } from '../runtime/render.ts';
import { isForeign, type Scope } from '../runtime/scope.ts';
import { toData, toValue } from '../runtime/settle.ts';
import { findLookup } from './index.ts';
import type { BuiltinContext } from './options.ts';
import { candidatesIn } from './search.ts';

// These only read variables, so a second attempt runs them again and finds the effects inside them in the journal.
const REPEATABLE = new Set(['template', 'vars']);

function contextFor(scope: Scope, defaultFolder: string): BuiltinContext {
  const { environment } = scope.session;
  const { context, searchPath } = environment;
  return {
    checkMode: context.checkMode,
    signal: context.signal,
    clock: context.clock,
    env: context.env,
    cwd: context.cwd,
    shared: (resource) => context.shared(resource),
    warn: (message) => context.warn(message),
    secret: (text) => context.secret(text),
    searchPath,
    findFile: (name, folder) =>
      candidatesIn(searchPath, folder, name.startsWith('~') ? expandPath(name, context.env) : name).find(existsSync),
    variable(name) {
      const value = scope.read(name);
      return value === undefined ? undefined : toValue(value);
    },
    variableNames: () => [...scope.variables.names()],
    renderFile: (path, options) => toValue(renderTemplateFile(path, scope, options)) ?? null,
    scope,
    defaultFolder,
  };
}

/** first_found passes over the names that cannot be worked out. */
function withoutUndefined(value: unknown): unknown {
  const isDefined = (item: unknown): boolean => !(item instanceof Undefined);
  if (isList(value)) return value.filter(isDefined).map(withoutUndefined);
  if (!isMapping(value)) return value;
  return dictFrom(
    dictEntries(value).flatMap(([key, item]) => (isDefined(item) ? [[key, withoutUndefined(item)]] : [])),
  );
}

function run(scope: Scope, name: string, terms: unknown, options: Mapping, folder: string): Value[] {
  const { session } = scope;
  const lookup = findLookup(name, session.environment.plugins);
  session.environment.beforeLookup?.(shortName(name));
  const prepare = (given: unknown): Value =>
    toData(shortName(name) === 'first_found' ? withoutUndefined(given) : given);
  const [termValues, optionValues] = [prepare(terms) as Value[], prepare(options) as Dict];
  // `default=omit` is the one place where a lookup hands omit on.
  if (options.default === OMIT) Object.assign(optionValues, { default: OMIT });
  const effect = (): Value[] | Promise<Value[]> => lookup(termValues, optionValues, contextFor(scope, folder));
  try {
    return REPEATABLE.has(shortName(name)) && !session.environment.plugins?.lookups?.has(name)
      ? (effect() as Value[])
      : session.once(`lookup ${name}`, effect);
  } catch (cause) {
    throw errorCode(cause) && !(cause instanceof RunbookError) ? new Fault(errorMessage(cause), { cause }) : cause;
  }
}

export function callLookup(scope: Scope, name: string, terms: readonly unknown[], keywords: Mapping): unknown {
  const { wantlist = false, errors = 'strict', allow_unsafe: _, ...options } = keywords;
  const marker = shortName(name) === 'first_found' ? undefined : firstUndefined(terms, keywords);
  if (marker) return marker;
  if (errors !== 'strict' && errors !== 'warn' && errors !== 'ignore')
    fail("errors must be 'strict', 'warn' or 'ignore'");
  findLookup(name, scope.session.environment.plugins);
  let items: unknown[];
  try {
    items = scope.open(run(scope, name, terms, options, 'files')) as unknown[];
  } catch (error) {
    const fatal = !(error instanceof RunbookError) || isForeign(error) || (error.cause ?? error) instanceof LimitFault;
    if (errors === 'strict' || fatal || asMarker(error)) return pluginFailure('lookup', name, error);
    const message = `The lookup plugin '${name}' failed: ${error.message}`;
    if (errors === 'warn') scope.session.once('warning', () => scope.session.environment.context.warn(message));
    return truthy(wantlist) ? [] : null;
  }
  if (truthy(wantlist) || items.length === 0) return items;
  if (items.length === 1) return items[0];
  return items.every((item) => typeof item === 'string') ? items.join(',') : items;
}

export function callLoopLookup(scope: Scope, name: string, terms: unknown, folder: string): Value[] {
  try {
    return run(scope, name, isList(terms) ? terms : [terms], {}, folder);
  } catch (error) {
    throw pluginFailure('lookup', name, error).error();
  }
}
