/** `runbook doc` for filters, tests and lookups. */
import { join } from 'node:path';
import { ansibleFor } from '../engine/ansible.ts';
import type { PluginKind } from '../loader/ansible.ts';
import { readConfig } from '../loader/config.ts';
import { RunbookError } from '../module_utils/errors.ts';
import { didYouMean } from '../module_utils/suggest.ts';
import type { ModuleDoc } from '../sanity/docs/types.ts';
import { nativePlugins, usageOf } from '../sanity/reference/plugins.ts';
import { explain, type Layout } from '../sanity/reference/terminal.ts';
import type { Plugins } from '../templating/environment.ts';
import { shortName } from '../templating/plugin-names.ts';

const SOURCES = {
  native: 'It runs natively.',
  project: "It is this project's own, and runs natively.",
  python: 'It runs through Python.',
};

/** Gives nothing if no installed Ansible has the plugin. */
async function ansibleDocs(type: PluginKind, name: string): Promise<ModuleDoc | undefined> {
  const [cwd, env] = [process.cwd(), process.env];
  const { ansible } = ansibleFor({ playbooks: [join(cwd, 'playbook')] }, { cwd, env }, readConfig(cwd, env));
  try {
    if (!ansible.isInstalled) return undefined;
    ansible.addFolder(cwd);
    if ('missing' in (await ansible.findPlugin(type, name))) return undefined;
    return (await ansible.pluginDocs(type, name)) as ModuleDoc;
  } finally {
    await ansible.close();
  }
}

export function listPlugins(type: PluginKind, plugins: Plugins, json: boolean): string {
  const all = nativePlugins(type, plugins);
  if (json) return JSON.stringify(all, null, 2);
  const column = Math.max(...all.map(({ name }) => name.length)) + 2;
  return all.map(({ name, summary }) => name.padEnd(column) + summary).join('\n');
}

/** Without a layout, it gives JSON. */
export async function explainPlugin(
  type: PluginKind,
  name: string,
  plugins: Plugins,
  layout?: Layout,
): Promise<string> {
  const all = nativePlugins(type, plugins);
  const native = all.find((each) => each.name === shortName(name));
  const doc = native?.source === 'project' ? undefined : await ansibleDocs(type, name);
  if (!native && !doc) {
    const names = all.map((each) => each.name);
    const hint = didYouMean(name, names) ?? `'runbook doc -t ${type}' lists the native ones.`;
    throw new RunbookError(`There is no ${type} '${name}'`, { hint });
  }
  const plugin = native ?? { type, name, source: 'python' as const, usage: usageOf(type, name) };
  if (!layout) return JSON.stringify({ ...doc, ...plugin }, null, 2);
  const heading = `${layout.bold(`${name} (${type})`)}${native ? `: ${native.summary}` : ''}\n  ${plugin.usage}\n  ${SOURCES[plugin.source]}`;
  return doc?.short_description
    ? `${heading}\n\n${explain("FROM THE INSTALLED ANSIBLE'S DOCS", doc, layout)}`
    : heading;
}
