import { errorMessage, formatPosition, ModuleError, RunbookError } from '../../module_utils/errors.ts';
import type { ModuleDefinition, ModuleResult } from '../../module_utils/module.ts';
import { typeNames } from '../../module_utils/spec/convert.ts';
import type { OptionSpec, Spec } from '../../module_utils/spec/types.ts';
import { dictEntries, dictFrom, Float, isDict, type Value } from '../../module_utils/values.ts';
import type { Lookup, UserFunction } from '../../templating/environment.ts';
import { fromUser } from '../../templating/plugins.ts';
import { CodeLoader } from './code.ts';
import type { PluginFile } from './discover.ts';

/** Loads a user's definitions, wrapped so that a mistake in one fails its task and names the line. */
export interface UserCode {
  module(plugin: PluginFile): ModuleDefinition;
  filter(plugin: PluginFile): UserFunction;
  lookup(plugin: PluginFile): Lookup;
}

function wrongExport({ file }: PluginFile, definer: string): RunbookError {
  return new RunbookError(`The default export of ${file} is not what ${definer} takes`, {
    position: { file, line: 1, column: 1 },
    hint: `Write \`export default ${definer}(...)\`, or start the name of a helper file with '_'.`,
  });
}

/** The name of an option that no task's arguments could be checked against. */
function unusableOption(spec: Spec): string | undefined {
  const isUsable = ({ type = 'str', elements = 'str', options = {} }: OptionSpec): boolean =>
    typeNames.includes(type) && typeNames.includes(elements) && unusableOption(options) === undefined;
  return Object.entries(spec).find(([, option]) => !isDict(option) || !isUsable(option))?.[0];
}

/** JavaScript has one type for `1` and `1.0`, and users' code should not have to know ours for the second. */
function forUser<T>(value: T): T {
  if (value instanceof Float) return value.value as T;
  if (Array.isArray(value)) return value.map(forUser) as T;
  return isDict(value) ? (dictFrom(dictEntries(value).map(([key, item]) => [key, forUser(item)])) as T) : value;
}

export async function openUserCode(): Promise<UserCode> {
  const loader = await CodeLoader.create();

  function exported(plugin: PluginFile): unknown {
    try {
      return loader.defaultExport(plugin.file);
    } catch (cause) {
      const position = cause instanceof RunbookError ? cause.position : undefined;
      throw new RunbookError(`Could not load ${plugin.file}: ${errorMessage(cause)}`, { cause, position });
    }
  }

  function blame(cause: unknown, { file }: PluginFile): RunbookError {
    if (cause instanceof RunbookError) return cause;
    const origin = loader.originOf(cause);
    return new ModuleError(`${errorMessage(cause)} (${origin ? formatPosition(origin) : file})`, { cause });
  }

  async function guarded(plugin: PluginFile, call: () => unknown): Promise<unknown> {
    try {
      return await call();
    } catch (cause) {
      throw cause instanceof Error && cause.name === 'AbortError' ? cause : blame(cause, plugin);
    }
  }

  return {
    module(plugin): ModuleDefinition {
      const found = exported(plugin);
      if (!isDict(found) || !isDict(found.spec) || typeof found.run !== 'function') {
        throw wrongExport(plugin, 'defineModule');
      }
      const definition = found as unknown as ModuleDefinition;
      const flawed = unusableOption(definition.spec);
      if (flawed !== undefined) {
        throw new RunbookError(`The option '${flawed}' in ${plugin.file} has no usable type`, {
          position: { file: plugin.file, line: 1, column: 1 },
          hint: "Run 'runbook sanity' to see what is wrong with it.",
        });
      }
      return {
        ...definition,
        // Nothing checks the types of a user's file, and a module that says nothing must not write in a preview.
        checkMode: ['full', 'partial'].includes(definition.checkMode) ? definition.checkMode : 'none',
        async run(params, context): Promise<ModuleResult> {
          const result = (await guarded(plugin, () => definition.run(forUser(params), context))) ?? {};
          if (isDict(result)) return (await guarded(plugin, () => fromUser(result))) as ModuleResult;
          throw new ModuleError(`run() in ${plugin.file} must return an object, such as { changed: false }`);
        },
      };
    },

    filter(plugin): UserFunction {
      const filter = exported(plugin);
      if (typeof filter !== 'function') throw wrongExport(plugin, 'defineFilter');
      return (...args): unknown => {
        try {
          return filter(...forUser(args));
        } catch (cause) {
          throw blame(cause, plugin);
        }
      };
    },

    lookup(plugin): Lookup {
      const lookup = exported(plugin);
      if (typeof lookup !== 'function') throw wrongExport(plugin, 'defineLookup');
      const asList = (items: unknown): Value[] => {
        if (Array.isArray(items)) return items;
        throw new ModuleError(`The lookup in ${plugin.file} must return a list`);
      };
      // A synchronous lookup stays so, or another one that reads it through a variable would have to start again.
      return (terms, options, context) => {
        try {
          const items: unknown = lookup(forUser(terms), forUser(options), context);
          return items instanceof Promise ? guarded(plugin, () => items).then(asList) : asList(items);
        } catch (cause) {
          throw blame(cause, plugin);
        }
      };
    },
  };
}
