import { readdirSync, readFileSync } from 'node:fs';
import { dirname, extname, join, resolve } from 'node:path';
import { RunbookError } from '../../module_utils/errors.ts';
import { isFile, isFolder, readText } from '../../module_utils/files.ts';
import { dictFrom, isDict } from '../../module_utils/values.ts';
import { parseSource, type SourceDict } from '../../module_utils/yaml/parse.ts';
import type { InventoryData } from '../ansible.ts';
import { maskValues } from '../data.ts';
import { isVaultText, Vault } from '../vault.ts';
import { readIniInventory } from './ini.ts';
import { Inventory, type InventoryOptions } from './inventory.ts';
import { HostGraph } from './model.ts';
import { splitPattern } from './patterns.ts';
import { InventorySource } from './source.ts';
import { YAML_EXTENSIONS } from './vars-files.ts';
import { readYamlInventory } from './yaml.ts';

export type { Inventory } from './inventory.ts';

const NOT_INVENTORY =
  /^\.|^(?:group_vars|host_vars|vars_plugins)$|(?:~|\.(?:pyc|pyo|swp|bak|rpm|md|txt|rst|orig|cfg|retry))$/;

function inventoryFiles(path: string): string[] {
  if (!isFolder(path)) return [path];
  const names = readdirSync(path)
    .sort()
    .filter((name) => !NOT_INVENTORY.test(name));
  return names.flatMap((name) => inventoryFiles(join(path, name)));
}

/** By its extension or, with none, by its first line: no INI line is `---` or ends in a colon. */
function isYaml(file: string, text: string): boolean {
  if (extname(file) !== '') return YAML_EXTENSIONS.includes(extname(file).toLowerCase());
  const firstLine = /^[ \t]*([^\s#;].*)/m.exec(text)?.[1] ?? '';
  return /^(?:---|\{|[^\s=[]+:(?:\s|$))/.test(firstLine);
}

function readFile<V>(file: string, graph: HostGraph<V>, options: InventoryOptions<V>): void {
  const vault = options.vault ?? new Vault();
  const start = { file, line: 1, column: 1 };
  const stored = readText(file);
  const text = isVaultText(stored) ? vault.decrypt(stored, start) : stored;
  const source = new InventorySource(graph, file, (value, position) => {
    if (text !== stored) maskValues(value, vault);
    return options.trustText(value, position);
  });
  if (!isYaml(file, text)) return readIniInventory(text, file, source, (message) => options.warn(message));
  const document = parseSource(text, { file, warn: (message) => options.warn(message) }) ?? {};
  if (!isDict(document)) throw new RunbookError('A YAML inventory must be a map of groups', { position: start });
  readYamlInventory(document, source);
}

/** A script, or the settings of an inventory plugin. */
function isDynamic(file: string, vault: Vault): boolean {
  const start = isFile(file) ? readFileSync(file).toString('latin1', 0, 65_536) : '';
  if (/^(?:#!|.ELF)/.test(start) || extname(file) === '.toml') return true;
  if (!YAML_EXTENSIONS.includes(extname(file))) return false;
  const decrypted = isVaultText(start) ? vault.decrypt(readText(file), { file, line: 1, column: 1 }) : undefined;
  if (!/\bplugin["']? *:/.test(decrypted ?? start)) return false;
  const document = parseSource(decrypted ?? readText(file), { file, warn: () => {} });
  return isDict(document) && typeof document.plugin === 'string';
}

function isHostList(written: string, path: string): boolean {
  return written.includes(',') && !isFile(path) && !isFolder(path);
}

/** The first file among the sources that only Ansible can read. */
export function dynamicSource(sources: readonly string[], cwd: string, vault = new Vault()): string | undefined {
  const paths = sources.filter((written) => !isHostList(written, resolve(cwd, written)));
  return paths.flatMap((written) => inventoryFiles(resolve(cwd, written))).find((file) => isDynamic(file, vault));
}

function addData<V>({ hosts, groups }: InventoryData, graph: HostGraph<V>, options: InventoryOptions<V>): void {
  const trusted = (vars: SourceDict): Record<string, V> =>
    dictFrom(Object.entries(vars).map(([name, value]) => [name, options.trustText(value, undefined)]));
  for (const { name, vars, priority, hosts: members, children } of groups) {
    const group = Object.assign(graph.group(name), { vars: trusted(vars), priority });
    for (const child of children) graph.addChild(group, graph.group(child));
    for (const member of members) graph.addHost(member, group, {});
  }
  for (const { name, vars } of hosts) graph.addHost(name, graph.group('ungrouped'), trusted(vars));
}

/**
 * Reads each `-i` argument: a file, a folder of files, or host names with commas.
 * `data` is what Ansible has read from all of them, since a plugin may build on the sources before it.
 */
export function loadInventory<V>(
  sources: readonly string[],
  options: InventoryOptions<V>,
  data?: InventoryData,
): Inventory<V> {
  const graph = new HostGraph<V>();
  const varsFolders: string[] = [];
  const resolved = sources.map((written) => {
    const path = resolve(options.cwd, written);
    if (isHostList(written, path)) {
      const list = new InventorySource(graph, undefined, (value, position) => options.trustText(value, position));
      for (const host of data ? [] : splitPattern(written)) list.addHosts(host, graph.group('ungrouped'), {});
      return written;
    }
    for (const file of data ? [] : inventoryFiles(path)) readFile(file, graph, options);
    varsFolders.push(isFolder(path) ? path : dirname(path));
    return path;
  });
  if (data) addData(data, graph, options);
  graph.settle();
  return new Inventory(graph, resolved, varsFolders, options);
}
