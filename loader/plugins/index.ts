import { resolve } from 'node:path';
import { RunbookError } from '../../module_utils/errors.ts';
import { authSpec } from '../../module_utils/k8s/spec.ts';
import type { ModuleDefinition, ModuleEntry } from '../../module_utils/module.ts';
import { packageRoot } from '../../module_utils/package-root.ts';
import { OWN_MODULE_TRAITS } from '../../module_utils/traits.ts';
import type { Plugins } from '../../templating/environment.ts';
import { findFilters, findLookups, findModules, type ModuleFile, type PluginFile } from './discover.ts';
import type { UserCode } from './user-code.ts';

export interface UserPlugins extends Plugins {
  readonly modules: readonly ModuleEntry[];
}

/** One file for each name. Of two projects the earlier wins; within one, a repeated name is a mistake. */
function collect<T extends PluginFile>(projects: readonly string[], find: (project: string) => T[]): T[] {
  const byName = new Map<string, T>();
  for (const found of projects.map(find)) {
    for (const plugin of found) {
      const twin = found.find(({ name }) => name === plugin.name);
      if (twin && twin !== plugin) {
        throw new RunbookError(`${twin.file} and ${plugin.file} both define '${plugin.name}'`, {
          position: { file: plugin.file, line: 1, column: 1 },
          hint: 'Remove or rename one of them.',
        });
      }
      if (!byName.has(plugin.name)) byName.set(plugin.name, plugin);
    }
  }
  return [...byName.values()];
}

function moduleEntry(found: ModuleFile, code: () => Promise<UserCode>): ModuleEntry {
  const groups: string[] = [];
  return {
    name: found.name,
    collection: 'local',
    groups,
    traits: OWN_MODULE_TRAITS,
    docFile: found.docFile,
    async load(): Promise<ModuleDefinition> {
      const definition = (await code()).module(found);
      // Outside the group, it would go to another cluster than the play's other tasks.
      if (Object.keys(authSpec).every((name) => name in definition.spec)) groups[0] = 'kubernetes.core.k8s';
      return definition;
    },
  };
}

/** The user's own modules, filters and lookups in these folders. A module's code is read when it is first used. */
export async function loadPlugins(folders: readonly string[]): Promise<UserPlugins> {
  // The modules in runbook's own checkout are the shipped ones.
  const projects = [...new Set(folders.map((folder) => resolve(folder)))].filter((one) => one !== resolve(packageRoot));
  let loading: Promise<UserCode> | undefined;
  const code = (): Promise<UserCode> => (loading ??= import('./user-code.ts').then((loaded) => loaded.openUserCode()));

  const modules = collect(projects, findModules).map((found) => moduleEntry(found, code));
  const filters = collect(projects, findFilters);
  const lookups = collect(projects, findLookups);
  if (filters.length + lookups.length === 0) return { modules };
  // A template calls a filter synchronously, so these cannot wait until their first use.
  const loaded = await code();
  return {
    modules,
    filters: new Map(filters.map((found) => [found.name, loaded.filter(found)])),
    lookups: new Map(lookups.map((found) => [found.name, loaded.lookup(found)])),
  };
}
