import { join } from 'node:path';
import type { Command } from 'commander';
import { ansibleFor } from '../engine/ansible.ts';
import { readConfig } from '../loader/config.ts';
import { loadPlugins } from '../loader/plugins/index.ts';
import { rootSite } from '../loader/site.ts';
import { RunbookError } from '../module_utils/errors.ts';
import type { ModuleRegistry } from '../module_utils/module.ts';
import { didYouMean } from '../module_utils/suggest.ts';
import { createRegistry } from '../modules/registry.ts';
import type { ModuleDoc } from '../sanity/docs/types.ts';
import { type DocumentedModule, documentModules } from '../sanity/reference/catalogue.ts';
import { explainModule, listModules } from '../sanity/reference/terminal.ts';
import { createStyle } from '../views/style.ts';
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
      hint: nearest ?? install ?? "'runbook doc' lists the native ones.",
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

export function define(command: Command): void {
  command
    .argument('[module]', 'the module to explain; without it, the native ones are listed')
    .option('--json', 'print JSON')
    .action(async (name: string | undefined, { json }: { json?: boolean }) => {
      const registry = createRegistry((await loadPlugins([process.cwd()])).modules);
      const modules = await documented(name, registry);
      const asked = name === undefined ? undefined : modules[0];
      if (json) {
        print(JSON.stringify(asked ? { ...summary(asked), ...asked.doc } : modules.map(summary), null, 2));
        return;
      }
      const width = Math.min(process.stdout.columns || 80, WIDEST_TEXT);
      const layout = { width, bold: createStyle(useColour(process.stdout)).bold };
      print(asked ? explainModule(asked, layout) : listModules(modules, layout));
    });
}
