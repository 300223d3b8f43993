/** Follows where each variable came from. It exists only in a run that has a state. */
import { asWritten } from '../../loader/data.ts';
import type { Project } from '../../loader/load.ts';
import type { Dict, Value } from '../../module_utils/values.ts';
import type { SourceDict } from '../../templating/index.ts';
import type { Host } from '../model.ts';
import type { RunOptions } from '../options.ts';
import type { Scope } from '../vars/scope.ts';
import { type HostReads, Inputs, type RunReads, type SelectionName, type TaskReads } from './inputs.ts';
import { NamedFiles } from './named-files.ts';
import type { Outline } from './outline.ts';
import { SelectionValues } from './selection.ts';

/** The magic variables that list hosts. */
const HOST_LISTS = new Set([
  'groups',
  'hostvars',
  'ansible_play_hosts',
  'ansible_play_hosts_all',
  'ansible_play_batch',
  'play_hosts',
]);

const selected = (name: SelectionName): Partial<Inputs> => ({ selection: new Set([name]) });

export class RunTracker implements RunReads {
  readonly tasks = new Map<string, TaskReads>();
  readonly written = new Map<string, Set<string>>();
  readonly folders = new Set<string>();
  /** By host, what the tasks that added it or changed its groups read. */
  readonly changedHosts = new Map<string, Inputs>();
  /** By the variables of one of `vars_files`, what its name read. */
  readonly varsFiles = new Map<SourceDict, Inputs>();
  readonly selection: SelectionValues;
  readonly namedFiles: NamedFiles;
  readonly #project: Project;
  readonly #origins = new Map<Host, Map<string, Inputs>>();

  constructor(project: Project, options: RunOptions) {
    this.#project = project;
    this.selection = new SelectionValues(options);
    this.namedFiles = new NamedFiles(project.options.rolesPath);
  }

  importSelection(): SelectionName[] {
    const { earlyNames, earlyEnvNames } = this.#project.loading;
    return [...[...earlyNames].map((name) => `extra:${name}`), ...[...earlyEnvNames].map((name) => `env:${name}`)];
  }

  selectionValue(name: SelectionName): Value | undefined {
    return this.selection.get(name);
  }

  /** Call at the end of the run. A task that was never reached has only its text to show what it would read. */
  addUnreached(outline: Outline): void {
    for (const [key, { task, searchPath }] of outline.creating) {
      if (this.tasks.has(key) || !('args' in task.action)) continue;
      const reads = Object.assign(this.readsOf(key), { loopIsKnown: false });
      this.namedFiles.addFor(task, asWritten(task.action.args.values) as Dict, searchPath, reads.files);
    }
  }

  readsOf(key: string): TaskReads {
    let reads = this.tasks.get(key);
    if (!reads) {
      const sets = { items: new Set<string>(), files: new Set<string>(), skippedNames: new Set<string>() };
      reads = { byHost: new Map(), ...sets, loopIsKnown: true, prunes: false };
      this.tasks.set(key, reads);
    }
    return reads;
  }

  readsOn(key: string, host: string): HostReads {
    const { byHost } = this.readsOf(key);
    const reads = byHost.get(host) ?? { inputs: new Inputs(), loop: new Inputs(), conditions: new Inputs() };
    byHost.set(host, reads);
    return reads;
  }

  /** By variable, what the tasks that set it on this host read. */
  originsOn(host: Host): Map<string, Inputs> {
    const origins = this.#origins.get(host) ?? new Map<string, Inputs>();
    this.#origins.set(host, origins);
    return origins;
  }

  /** What the list of all hosts and groups depends on. */
  inventoryOrigin(): Inputs {
    const origin = new Inputs().add(selected('groups:'));
    for (const changed of this.changedHosts.values()) origin.add(changed);
    return origin;
  }

  /** Tells `note` what a variable depends on: every layer that has it counts, whichever wins. */
  traceVariable(name: string, { batch, host }: Scope, note: (inputs: Partial<Inputs> | undefined) => void): void {
    const { extraVars = {}, inventory } = batch.run.options;
    if (Object.hasOwn(extraVars, name)) return note(selected(`extra:${name}`));
    if (HOST_LISTS.has(name)) return note(this.inventoryOrigin());
    if (Object.hasOwn(batch.answers, name)) note(selected(`prompt:${name}`));
    for (const layer of batch.varsFiles.get(host) ?? [])
      if (Object.hasOwn(layer, name)) note(this.varsFiles.get(layer));
    if (!host) return;
    note(this.#origins.get(host)?.get(name));
    const isFact = name === 'ansible_facts' || (host.facts.has(name) && !host.set.has(name));
    if (isFact) note({ runTime: `the fact '${name}'` });
    const inInventory = this.selection.inInventory(host.name, name);
    if (inInventory) note(selected(inInventory));
    const changed = this.changedHosts.get(host.name);
    if (!changed) return;
    const layers = inventory.variableLayers(host.name, batch.play.folder);
    if (name === 'group_names' || layers.some((layer) => Object.hasOwn(layer, name))) note(changed);
  }
}
