import { dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Position } from '../../module_utils/errors.ts';
import { readText } from '../../module_utils/files.ts';
import { dictFrom } from '../../module_utils/values.ts';
import type { SourceValue } from '../../module_utils/yaml/parse.ts';
import type { Vault } from '../vault.ts';
import type { HostGraph } from './model.ts';
import { LOCAL_NAMES, matchHosts, splitPattern } from './patterns.ts';
import { findVarsFiles } from './vars-files.ts';

export type Variables<V> = Readonly<Record<string, V>>;

/** `V` is the caller's form of a variable that may hold templates. */
export interface InventoryOptions<V> {
  readonly cwd: string;
  readonly vault?: Vault | undefined;
  /** Reads a file of group_vars or host_vars. */
  readVars(path: string): Variables<V>;
  /** Takes in a value written in an inventory file. */
  trustText(value: SourceValue, position: Position | undefined): V;
  warn(message: string): void;
}

export class Inventory<V> {
  /** The files, folders and host lists that it was read from. */
  readonly sources: readonly string[];
  #graph: HostGraph<V>;
  readonly #varsFolders: readonly string[];
  readonly #options: InventoryOptions<V>;
  readonly #fileVars = new Map<string, Variables<V>[]>();
  /** What tasks have added, to be added again after a refresh. */
  readonly #additions: (() => unknown)[] = [];
  #members: Record<string, string[]> | undefined;

  constructor(
    graph: HostGraph<V>,
    sources: readonly string[],
    varsFolders: readonly string[],
    options: InventoryOptions<V>,
  ) {
    this.#graph = graph;
    this.sources = sources;
    this.#varsFolders = varsFolders;
    this.#options = options;
  }

  /** Without the implicit localhost. */
  hostNames(): string[] {
    return this.#graph.hostNamesIn(this.#graph.all);
  }

  /** Whether it is a host of the inventory, or the implicit localhost. */
  has(host: string): boolean {
    return this.#graph.hosts.has(host) || LOCAL_NAMES.includes(host);
  }

  /** Whether it is the localhost that the inventory does not list. */
  isImplicit(host: string): boolean {
    return !this.#graph.hosts.has(host) && LOCAL_NAMES.includes(host);
  }

  /** The `groups` variable. */
  groups(): Readonly<Record<string, string[]>> {
    this.#members ??= dictFrom([...this.#graph.groups].map(([name, group]) => [name, this.#graph.hostNamesIn(group)]));
    return this.#members;
  }

  /** The `group_names` variable. */
  groupNamesOf(host: string): string[] {
    return this.#groupsOf(host)
      .map(({ name }) => name)
      .sort();
  }

  /** Adds a host, or adds groups and variables to one. Tells whether any of that is new. */
  addHost(host: string, groups: readonly string[], vars: Variables<V> = {}): boolean {
    const graph = this.#graph;
    const known = graph.hosts.get(host);
    const isNew =
      !known ||
      groups.some((name) => !known.groups.has(graph.group(name))) ||
      Object.entries(vars).some(([name, value]) => !isDeepStrictEqual(known.vars[name], value));
    this.#additions.push(() => this.addHost(host, groups, vars));
    const kept = { ...this.#implicitVars(host), ...vars };
    for (const name of groups.length > 0 ? groups : ['ungrouped']) graph.addHost(host, graph.group(name), kept);
    this.#changed();
    return isNew;
  }

  addGroup(name: string, parents: readonly string[]): void {
    this.#additions.push(() => this.addGroup(name, parents));
    for (const parent of parents) this.#graph.addChild(this.#graph.group(parent), this.#graph.group(name));
    this.#changed();
  }

  /** Takes the hosts and groups of the same sources, read again. What tasks have added stays. */
  refresh(fresh: Inventory<V>): void {
    this.#graph = fresh.#graph;
    this.#fileVars.clear();
    this.#changed();
    for (const add of this.#additions.splice(0)) add();
  }

  /** The hosts of a play's `hosts`, within `--limit`. A term that names nothing gives a warning. */
  select(pattern: string | readonly string[], limit?: string): string[] {
    const match = (terms: readonly string[]): string[] =>
      matchHosts(this.#graph, terms, (term) =>
        this.#options.warn(`Could not match supplied host pattern, ignoring: ${term}`),
      );
    const hosts = match([pattern].flat().flatMap(splitPattern));
    if (limit === undefined) return hosts;
    const allowed = new Set(
      match(
        splitPattern(limit).flatMap((term) =>
          term.startsWith('@') ? (readText(resolve(this.#options.cwd, term.slice(1))).match(/\S+/g) ?? []) : term,
        ),
      ),
    );
    return hosts.filter((host) => allowed.has(host));
  }

  /** A host's variables from the inventory, and from group_vars and host_vars beside it and the playbook. The last wins. */
  variableLayers(host: string, ...playbookFolders: string[]): Variables<V>[] {
    const entry = this.#graph.hosts.get(host);
    const groups = this.#groupsOf(host);
    const folders = [...this.#varsFolders.filter((folder) => !playbookFolders.includes(folder)), ...playbookFolders];
    const fromFiles = (kind: string, names: readonly string[]): Variables<V>[] =>
      folders.flatMap((folder) => names.flatMap((name) => this.#readFileVars(join(folder, kind), name)));
    // Plain data is valid in any form of variable, and a path must not be read as a template.
    const origin: Variables<V> =
      entry?.file === undefined ? {} : { inventory_file: entry.file as V, inventory_dir: dirname(entry.file) as V };
    return [
      this.#graph.all.vars,
      ...groups.map(({ vars }) => vars),
      ...fromFiles('group_vars', ['all']),
      ...fromFiles(
        'group_vars',
        groups.map(({ name }) => name),
      ),
      { ...origin, ...this.#implicitVars(host), ...entry?.vars },
      ...fromFiles('host_vars', [host]),
    ];
  }

  /** The variables that the inventory itself gives a host, without those of group_vars and host_vars. */
  inlineVariables(host: string): Variables<V> {
    const owners = [this.#graph.all, ...this.#groupsOf(host), this.#graph.hosts.get(host)];
    return dictFrom(owners.flatMap((owner) => Object.entries(owner?.vars ?? {})));
  }

  #implicitVars(host: string): Variables<V> {
    return this.isImplicit(host) ? { ansible_connection: this.#options.trustText('local', undefined) } : {};
  }

  #groupsOf(host: string): ReturnType<HostGraph<V>['groupsOf']> {
    const entry = this.#graph.hosts.get(host);
    return entry ? this.#graph.groupsOf(entry) : [];
  }

  #readFileVars(folder: string, name: string): Variables<V>[] {
    const key = join(folder, name);
    const layers = this.#fileVars.get(key) ?? findVarsFiles(folder, name).map((path) => this.#options.readVars(path));
    this.#fileVars.set(key, layers);
    return layers;
  }

  #changed(): void {
    this.#graph.settle();
    this.#members = undefined;
  }
}
