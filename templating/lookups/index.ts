import { didYouMean } from '../../module_utils/suggest.ts';
import type { Value } from '../../module_utils/values.ts';
import type { FindExternal, PluginSources, Plugins } from '../environment.ts';
import { fail } from '../errors.ts';
import { shortName } from '../plugin-names.ts';
import { isList } from '../python/protocols.ts';
import { toData, toExternal } from '../runtime/finalize.ts';
import * as commands from './commands.ts';
import { externalContext, fromUserLookup } from './context.ts';
import * as files from './files.ts';
import * as lists from './lists.ts';
import type { BuiltinLookup } from './options.ts';
import * as passwords from './passwords.ts';
import * as tables from './tables.ts';
import * as variables from './variables.ts';

let builtins: ReadonlyMap<string, BuiltinLookup> | undefined;

function builtinLookups(): ReadonlyMap<string, BuiltinLookup> {
  builtins ??= new Map<string, BuiltinLookup>([
    ['cartesian', lists.nested],
    ['config', variables.config],
    ['csvfile', tables.csvfile],
    ['dict', lists.dict],
    ['env', variables.env],
    ['file', files.file],
    ['fileglob', files.fileglob],
    ['filetree', async (...args) => (await import('./filetree.ts')).default(...args)],
    ['first_found', files.firstFound],
    ['flattened', lists.flattened],
    ['index_of', lists.indexOf],
    ['indexed_items', lists.indexedItems],
    ['ini', tables.ini],
    ['inventory_hostnames', variables.inventoryHostnames],
    ['items', lists.items],
    ['k8s', async (...args) => (await import('./k8s.ts')).default(...args)],
    ['kustomize', async (...args) => (await import('./kustomize.ts')).default(...args)],
    ['lines', commands.lines],
    ['list', lists.list],
    ['nested', lists.nested],
    ['password', passwords.password],
    ['pipe', commands.pipe],
    ['random_choice', lists.randomChoice],
    ['random_string', passwords.randomString],
    ['sequence', lists.sequence],
    ['subelements', lists.subelements],
    ['template', files.template],
    ['together', lists.together],
    ['unvault', files.unvault],
    ['url', async (...args) => (await import('./url.ts')).default(...args)],
    ['varnames', variables.varnames],
    ['vars', variables.vars],
  ]);
  return builtins;
}

export function lookupNames(plugins: Plugins | undefined): string[] {
  return [...builtinLookups().keys(), ...(plugins?.lookups?.keys() ?? [])];
}

export function hasLookup(name: string, plugins?: Plugins, external?: FindExternal): boolean {
  const isOurs = plugins?.lookups?.has(name) === true || builtinLookups().has(shortName(name));
  return isOurs || external?.('lookup', name) !== undefined;
}

export interface FoundLookup {
  readonly run: BuiltinLookup;
  /** Turns its terms or options into the data that it takes. */
  readonly toArgument: (value: unknown) => unknown;
}

export function findLookup(name: string, { plugins, external, overridden }: PluginSources): FoundLookup {
  const own = plugins?.lookups?.get(name);
  const run = own ? fromUserLookup(own) : !overridden?.has(`lookup ${name}`) && builtinLookups().get(shortName(name));
  if (run) return { run, toArgument: toData };
  const other =
    external?.('lookup', name) ??
    fail(`The lookup plugin '${name}' was not found`, didYouMean(name, lookupNames(plugins)));
  return {
    async run(terms, options, { scope }) {
      const items = (await other(terms, options, externalContext(scope))) ?? [];
      return (isList(items) ? items : [items]) as Value[];
    },
    toArgument: toExternal,
  };
}
