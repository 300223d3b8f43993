import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { ansibleFor } from '../engine/ansible.ts';
import type { PluginKind } from '../loader/ansible.ts';
import { readConfig } from '../loader/config.ts';
import { loadPlugins } from '../loader/plugins/index.ts';
import { rootSite } from '../loader/site.ts';
import { RunbookError } from '../module_utils/errors.ts';
import type { ModuleRegistry } from '../module_utils/module.ts';
import { didYouMean } from '../module_utils/suggest.ts';
import { createRegistry } from '../modules/registry.ts';
import type { ModuleDoc } from '../sanity/docs/types.ts';
import { type DocumentedModule, documentModules } from '../sanity/reference/catalogue.ts';
import { nativePlugins, PLUGIN_KINDS } from '../sanity/reference/plugins.ts';
import { explainModule, listModules } from '../sanity/reference/terminal.ts';
import type { Plugins } from '../templating/environment.ts';
import { shortName } from '../templating/plugin-names.ts';
import { createStyle } from '../views/style.ts';
import { explainPlugin, listPlugins } from './doc-plugins.ts';
import { print, useColour } from './output.ts';

const WIDEST_TEXT = 120;

/** A module that runbook lacks, as the installed Ansible documents it. */
async function pythonModule(name: string, registry: ModuleRegistry): Promise<DocumentedModule> {
  const [cwd, env] = [process.cwd(), process.env];
  const config = readConfig(cwd, env);
  const python = ansibleFor({ playbooks: [join(cwd, 'playbook')] }, { cwd, env }, config);
  try {
    const site = rootSite({ ...config, ...python, registry, cwd });
    await site.loading.resolver.addFolder(cwd);
    const entry = await site.loading.resolver.module(name, site);
    if ('python' in entry && entry.python)
      return { entry, doc: (await python.ansible.moduleDocs(entry.python)) as ModuleDoc };
    const nearest = didYouMean(
      name.replace(/.*\./, ''),
      registry.entries.map((known) => known.name),
    );
    const install = 'hint' in entry && name.includes('.') ? entry.hint : undefined;
    throw new RunbookError(`There is no module '${name}'`, {
      hint: nearest ?? install ?? "'runbook doc' lists the native ones. For a filter, test or lookup, add --type.",
    });
  } finally {
    await python.ansible.close();
  }
}

async function documented(name: string | undefined, registry: ModuleRegistry): Promise<DocumentedModule[]> {
  if (name === undefined) return documentModules(registry.entries);
  const entry = registry.find(name);
  return entry ? documentModules([entry]) : [await pythonModule(name, registry)];
}

function summary({ entry: { name, collection }, doc }: DocumentedModule): object {
  return { module: name, collection, short_description: doc.short_description };
}

interface DocFlags {
  readonly json?: boolean;
  readonly type?: PluginKind | 'module';
}

/** Without `--type`, a name that no module has may be a native filter's, test's or lookup's. */
function kindOf(name: string | undefined, plugins: Plugins): PluginKind | undefined {
  if (name === undefined) return undefined;
  return PLUGIN_KINDS.find((kind) => nativePlugins(kind, plugins).some((each) => each.name === shortName(name)));
}

export function define(command: Command): void {
  command
    .argument('[name]', 'what to explain; without it, the native ones are listed')
    .addOption(new Option('-t, --type <type>', 'what to list or explain').choices(['module', ...PLUGIN_KINDS]))
    .option('--json', 'print JSON')
    .action(async (name: string | undefined, { json = false, type }: DocFlags) => {
      const plugins = await loadPlugins([process.cwd()]);
      const width = Math.min(process.stdout.columns || 80, WIDEST_TEXT);
      const layout = { width, bold: createStyle(useColour(process.stdout)).bold };
      const showPlugins = async (kind: PluginKind): Promise<void> =>
        print(
          name === undefined
            ? listPlugins(kind, plugins, json)
            : await explainPlugin(kind, name, plugins, json ? undefined : layout),
        );
      if (type && type !== 'module') return showPlugins(type);
      let modules: DocumentedModule[];
      try {
        modules = await documented(name, createRegistry(plugins.modules));
      } catch (error) {
        const kind = error instanceof RunbookError && !type && kindOf(name, plugins);
        if (!kind) throw error;
        return showPlugins(kind);
      }
      const asked = name === undefined ? undefined : modules[0];
      if (json) {
        print(JSON.stringify(asked ? { ...summary(asked), ...asked.doc } : modules.map(summary), null, 2));
        return;
      }
      print(asked ? explainModule(asked, layout) : listModules(modules, layout));
    });
}
