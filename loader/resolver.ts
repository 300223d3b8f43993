/** Decides what a name means: runbook's own module or plugin, the project's, or one of the installed Ansible. */
import { readdirSync, readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { isFolder } from '../module_utils/files.ts';
import type { ModuleEntry, ModuleRegistry, PythonModule } from '../module_utils/module.ts';
import { CAUTIOUS_TRAITS } from '../module_utils/traits.ts';
import { inspect } from '../templating/index.ts';
import { type Ansible, type Missing, notInstalled, type PluginKind, withoutAnsible } from './ansible.ts';
import { collectionFolders, collectionRoots } from './search.ts';
import type { LoadOptions, Site } from './site.ts';

/** Why a name cannot be used. */
export interface Lack {
  readonly message: string;
  readonly hint: string | undefined;
}

const PLUGIN_KINDS: readonly PluginKind[] = ['filter', 'test', 'lookup'];
const PLUGIN_FOLDER = /^(?:library|module_utils|doc_fragments|\w+_plugins)$/;

/** The modules to which Ansible gives a command line as it is written. */
const TAKES_COMMAND_LINE = /(?:^|\.)(?:win_)?(?:command|shell)$|^(?:ansible\.\w+\.)?(?:raw|script)$/;

function filesIn(folder: string): string[] {
  const names = isFolder(folder) ? readdirSync(folder) : [];
  return names.filter((name) => !/^(?:\.|__)|(?:\.(?:md|txt|rst|ya?ml|pyc|bak|orig)|~)$/.test(name));
}

function pythonEntry(python: PythonModule): ModuleEntry {
  const [, collection = 'ansible.legacy', name = python.name] = /^(\w+\.\w+)\.(.+)$/.exec(python.name) ?? [];
  const freeForm = TAKES_COMMAND_LINE.test(python.name) ? { freeForm: 'cmd' } : {};
  const run = (): never => {
    throw new Error(`${python.name} was given to an executor that runs no Python`);
  };
  return {
    name,
    collection,
    groups: [],
    traits: CAUTIOUS_TRAITS,
    docFile: '',
    python,
    // Only the module itself knows its options.
    load: async () => ({ name, spec: {}, checkMode: 'partial', ...freeForm, run }),
  };
}

export class Resolver {
  /** As `filter NAME`: the builtin filters, tests and lookups that the project's own Python replaces. */
  readonly overridden = new Set<string>();
  readonly #options: LoadOptions;
  readonly #registry: ModuleRegistry;
  readonly #ansible: Ansible | undefined;
  readonly #folders = new Set<string>();
  /** The short names of the modules and action plugins in the project's own folders. */
  readonly #ownModules = new Set<string>();
  readonly #inCollections = new Map<string, ReadonlySet<string>>();
  /** By each name that led to one. */
  readonly #pythonModules = new Map<string, ModuleEntry>();

  constructor(options: LoadOptions) {
    this.#options = options;
    this.#registry = options.registry;
    this.#ansible = options.ansible;
    for (const folder of options.modulePath ?? []) this.#addModules(folder);
  }

  /** Takes in the Python plugins beside a playbook or in a role. As in Ansible, they then serve the whole run. */
  async addFolder(folder: string): Promise<void> {
    if (this.#folders.has(folder)) return;
    this.#folders.add(folder);
    if (!filesIn(folder).some((name) => PLUGIN_FOLDER.test(name))) return;
    this.#ansible?.addFolder(folder);
    for (const kind of ['library', 'action_plugins']) this.#addModules(join(folder, kind));
    for (const kind of PLUGIN_KINDS) await this.#noteOverrides(kind, join(folder, `${kind}_plugins`));
  }

  /** Whether the project's own folders have a Python module or action plugin of this short name. */
  isOwn(name: string): boolean {
    return this.#ownModules.has(name);
  }

  /** A module that is native, or that has been resolved before. It starts nothing. */
  known(name: string): ModuleEntry | undefined {
    return this.#pythonModules.get(name) ?? this.#registry.find(name);
  }

  async module(name: string, site: Site): Promise<ModuleEntry | Lack> {
    const short = name.replace(/^ansible\.legacy\./, '');
    const inCollections = name.includes('.') ? [] : site.collections.map((collection) => `${collection}.${name}`);
    const listed = inCollections.find((each) => this.#registry.find(each) ?? this.#isInCollection(each, site));
    const wanted = listed ?? name;
    const native = this.#registry.find(wanted);
    const isOwn = listed === undefined && this.#ownModules.has(short) && native?.collection !== 'local';
    if (native && !isOwn) {
      return this.#isForced(native) ? this.#fromAnsible([`${native.collection}.${native.name}`], name) : native;
    }
    // A collection may also have a name only as a redirect, which takes Ansible to follow.
    return this.#fromAnsible(listed === undefined && !isOwn ? [...inCollections, name] : [wanted], name);
  }

  /** For a filter, test or lookup that runbook lacks: gives nothing if Ansible has it. */
  async lackOf(kind: PluginKind, name: string): Promise<Lack | undefined> {
    if (!this.#ansible?.isInstalled) return withoutAnsible(`The ${kind} '${name}'`);
    const found = await this.#ansible.findPlugin(kind, name);
    return 'missing' in found ? notInstalled(`${kind} '${name}'`, found) : undefined;
  }

  /** Whether a name in `module_defaults` means this module, perhaps through a redirect. */
  async isNamed(module: ModuleEntry, name: string): Promise<boolean> {
    const known = this.known(name);
    // A module that was made to run in Python still answers to the names of the native one.
    if (known)
      return (
        known === module || (module.python !== undefined && `${known.collection}.${known.name}` === module.python.name)
      );
    const found = module.python && !name.startsWith('group/') ? await this.#ansible?.findModule(name) : undefined;
    return found !== undefined && 'path' in found && found.path === module.python?.path;
  }

  /** Whether a Python module is in a group of `module_defaults`, which may be any collection's. */
  async isInGroup({ python }: ModuleEntry, group: string): Promise<boolean> {
    if (!python || !this.#ansible) return false;
    const members = await this.#ansible.groupMembers(group.includes('.') ? group : `ansible.builtin.${group}`);
    return members.includes(python.name);
  }

  #addModules(folder: string): void {
    for (const file of filesIn(folder)) this.#ownModules.add(parse(file).name);
  }

  #isForced({ name, collection }: ModuleEntry): boolean {
    const forced = this.#options.pythonModules ?? [];
    return collection !== 'local' && (forced.includes(name) || forced.includes(`${collection}.${name}`));
  }

  /** By the files alone, so that a play with `collections:` and only native modules starts no Python. */
  #isInCollection(fullName: string, { playFolder }: Site): boolean {
    const collection = fullName.slice(0, fullName.lastIndexOf('.'));
    const key = `${playFolder}\n${collection}`;
    let names = this.#inCollections.get(key);
    if (!names) {
      const [root] = collectionFolders(collection, playFolder, collectionRoots(this.#options)).filter(isFolder);
      const files = root ? ['modules', 'action'].flatMap((kind) => filesIn(join(root, 'plugins', kind))) : [];
      names = new Set(files.map((file) => `${collection}.${parse(file).name}`));
      this.#inCollections.set(key, names);
    }
    return names.has(fullName);
  }

  async #fromAnsible(names: readonly string[], written: string): Promise<ModuleEntry | Lack> {
    if (!this.#ansible?.isInstalled) return withoutAnsible(`The module '${written}'`);
    const misses: Missing[] = [];
    for (const name of names) {
      const found = await this.#ansible.findModule(name);
      if ('missing' in found) {
        misses.push(found);
        continue;
      }
      const entry = [...this.#pythonModules.values()].find(({ python }) => python?.path === found.path);
      const module = entry ?? pythonEntry(found);
      for (const each of [found.name, name, written]) this.#pythonModules.set(each, module);
      return module;
    }
    const [first = { missing: written }] = misses.toSorted((a, b) => dots(b.missing) - dots(a.missing));
    return notInstalled(`module '${written}'`, first);
  }

  /** Python is asked only about the names of builtins that a plugin's file mentions. */
  async #noteOverrides(kind: PluginKind, folder: string): Promise<void> {
    for (const file of filesIn(folder).filter((name) => name.endsWith('.py'))) {
      const keys = readFileSync(join(folder, file), 'utf8').match(/(?<=['"])\w+(?=['"]\s*:)/g);
      const names = new Set(kind === 'lookup' ? [parse(file).name] : keys);
      for (const name of [...names].filter((each) => isBuiltin(kind, each))) {
        const found = this.#ansible?.isInstalled ? await this.#ansible.findPlugin(kind, name) : undefined;
        if (!found || ('path' in found && found.path.startsWith(folder))) this.overridden.add(`${kind} ${name}`);
      }
    }
  }
}

const dots = (name: string): number => name.split('.').length;

function isBuiltin(kind: PluginKind, name: string): boolean {
  const use = { filter: `x | ${name}`, test: `x is ${name}`, lookup: `lookup('${name}')` }[kind];
  return inspect(use, 'condition', {}).references.some((reference) => reference.kind === kind && reference.known);
}
