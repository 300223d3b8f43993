import type { Command } from 'commander';
import { loadPlugins } from '../loader/plugins/index.ts';
import { RunbookError } from '../module_utils/errors.ts';
import type { ModuleEntry, ModuleRegistry } from '../module_utils/module.ts';
import { didYouMean } from '../module_utils/suggest.ts';
import { createRegistry } from '../modules/registry.ts';
import { type DocumentedModule, documentModules } from '../sanity/reference/catalogue.ts';
import { explainModule, listModules } from '../sanity/reference/terminal.ts';
import { createStyle } from '../views/style.ts';
import { print, useColour } from './output.ts';

const WIDEST_TEXT = 120;

function findModule(name: string, registry: ModuleRegistry): ModuleEntry {
  const entry = registry.find(name);
  if (entry) return entry;
  const names = registry.entries.map((known) => known.name);
  throw new RunbookError(`There is no module '${name}'`, {
    hint: didYouMean(name.replace(/.*\./, ''), names) ?? "'runbook doc' lists them all.",
  });
}

function summary({ entry: { name, collection }, doc }: DocumentedModule): object {
  return { module: name, collection, short_description: doc.short_description };
}

export function define(command: Command): void {
  command
    .argument('[module]', 'the module to explain; without it, all are listed')
    .option('--json', 'print JSON')
    .action(async (name: string | undefined, { json }: { json?: boolean }) => {
      const registry = createRegistry((await loadPlugins([process.cwd()])).modules);
      const modules = await documentModules(name === undefined ? registry.entries : [findModule(name, registry)]);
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
