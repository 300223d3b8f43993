/** Ansible's variable precedence. A name is looked up layer by layer, so no table is ever copied. */
import { dirname } from 'node:path';
import { externalPlugin } from '../../executors/python/external.ts';
import type { Task } from '../../loader/playbook.ts';
import { Vault } from '../../loader/vault.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import { PLAN } from '../../module_utils/plan.ts';
import { dictGet } from '../../module_utils/values.ts';
import type { Environment, Source, SourceDict, Variables } from '../../templating/index.ts';
import { timeLimit } from '../task/timeout.ts';
import type { Frame } from '../play/frame.ts';
import type { ReadKind } from '../../templating/environment.ts';
import { refuseUnwritten } from '../plan/unwritten.ts';
import type { ReadTracker } from '../tracking/read-tracker.ts';
import { FALLBACKS, HOST_MAGIC, type Magic, olderRulesOf, PLAY_MAGIC, settingsOf } from './magic.ts';
import { merged } from './merge.ts';
import { type Batch, type Host, noVariables, type SetVariables } from '../model.ts';

type Layer = ReadonlyMap<string, Source> | SourceDict;

/** The lookups whose answer a real write could change. */
const WORLD_LOOKUPS = ['k8s', 'pipe', 'lines', 'url'];

/** What a task has read: for a plan, whether any of it is predicted or unknown; for a state, all of it. */
export interface Reads {
  predicted: boolean;
  unknown?: string;
  unwrittenFile?: string;
  tracker?: ReadTracker | undefined;
}

export interface ScopeOptions {
  /** Absent for what is rendered once for the whole play. */
  readonly host?: Host | undefined;
  /** Absent for `hostvars`, which has none of the play's variables. */
  readonly frame?: Frame | undefined;
  readonly task?: Task | undefined;
  readonly reads?: Reads | undefined;
  /** In place of the host's own, while those are being read. */
  readonly varsFiles?: readonly SourceDict[] | undefined;
}

/** The folders whose group_vars and host_vars count as the playbook's, by `playbook_vars_root`. */
function varsRoots({ run, play }: Batch, frame: Frame | undefined, task: Task | undefined): string[] {
  const root = run.options.language?.PLAYBOOK_VARS_ROOT ?? 'top';
  if (root === 'top' || !task) return [play.folder];
  const folders = new Set([...(frame?.roles ?? []).map(({ role }) => role.path), dirname(task.position.file)]);
  return [...folders].slice(0, root === 'bottom' ? 1 : undefined);
}

function inventoryLayers({ run }: Batch, host: Host, folders: readonly string[]): readonly SourceDict[] {
  const key = `${folders.join('\n')}\n${host.name}`;
  let layers = run.inventoryVariables.get(key);
  if (!layers) {
    layers = run.options.inventory.variableLayers(host.name, ...folders).toReversed();
    run.inventoryVariables.set(key, layers);
  }
  return layers;
}

/** The facts that are variables too. With `inject_facts_as_vars` off, only `ansible_local` is. */
function injectedFacts({ run }: Batch, host: Host | undefined): Layer | undefined {
  if (run.options.language?.INJECT_FACTS_AS_VARS !== false) return host?.facts;
  const local = host?.facts.get('ansible_local');
  return local === undefined ? undefined : { ansible_local: local };
}

export class Scope implements Variables {
  readonly batch: Batch;
  readonly host: Host | undefined;
  readonly frame: Frame | undefined;
  readonly reads: Reads;
  /** The loop's variables, and the task's own result so far. */
  readonly local = new Map<string, Source>();
  /** What the task has set. Later items of its loop see it, and the host gets it if the task succeeds. */
  staged: SetVariables = noVariables();
  /** The same by host: `undefined` for the task's own, and others under `delegate_facts`. */
  readonly stagedByHost = new Map<Host | undefined, SetVariables>([[undefined, this.staged]]);
  readonly #task: Task | undefined;
  readonly #magic: readonly Magic[];
  readonly #layers: readonly (Layer | undefined)[];
  #searchPath: readonly string[] | undefined;

  constructor(batch: Batch, { host, frame, task, varsFiles, reads = { predicted: false } }: ScopeOptions) {
    this.batch = batch;
    this.host = host;
    this.frame = frame;
    this.reads = reads;
    this.#task = task;
    this.#magic = frame ? [HOST_MAGIC, PLAY_MAGIC] : [HOST_MAGIC];
    const inventory = host ? inventoryLayers(batch, host, varsRoots(batch, frame, task)) : [];
    const facts = injectedFacts(batch, host);
    const fromTasks = [this.staged.set, host?.set, this.staged.included, host?.included];
    const { extraVars } = batch.run.options;
    this.#layers = frame
      ? [
          extraVars,
          ...frame.params,
          ...fromTasks,
          ...frame.vars,
          ...frame.roleVars,
          batch.roleVars,
          ...(varsFiles ?? batch.varsFiles.get(host) ?? []),
          batch.answers,
          batch.play.keywords.vars,
          facts,
          ...inventory,
          ...frame.roleDefaults,
          batch.roleDefaults,
        ]
      : [extraVars, ...fromTasks, facts, ...inventory];
  }

  get(name: string): Source | undefined {
    const local = this.local.get(name);
    if (local !== undefined) return local;
    this.reads.tracker?.variable(name, this);
    for (const table of this.#magic) {
      const value = dictGet(table, name)?.(this);
      if (value !== undefined) return value;
    }
    const declared = this.declared(name);
    return declared === undefined ? dictGet(FALLBACKS, name)?.(this) : declared;
  }

  /** A variable that the user or a task has set. */
  declared(name: string): Source | undefined {
    const merges = this.batch.run.options.language?.DEFAULT_HASH_BEHAVIOUR === 'merge';
    const stronger: Source[] = [];
    for (const layer of this.#layers) {
      if (!layer) continue;
      const value = layer instanceof Map ? (layer.get(name) as Source | undefined) : dictGet(layer as SourceDict, name);
      if (layer === this.host?.set) this.#guard(name, value);
      if (value === undefined) continue;
      if (!merges) return value;
      stronger.push(value);
    }
    return stronger.reduceRight<Source | undefined>(merged, undefined);
  }

  names(): Set<string> {
    const names = new Set<string>();
    for (const layer of [...this.#layers.toReversed(), this.local]) {
      for (const name of layer instanceof Map ? layer.keys() : Object.keys(layer ?? {})) names.add(name);
    }
    for (const [name, read] of this.#magic.flatMap((table) => Object.entries(table))) {
      if (read(this) !== undefined) names.add(name);
    }
    return names;
  }

  /** One host of `hostvars`. What is read there counts as read by this task. */
  ofHost(host: Host): Scope {
    return new Scope(this.batch, { host, reads: this.reads });
  }

  /** The same task, with the variables of the host that it is delegated to. */
  ofDelegate(host: Host): Scope {
    return new Scope(this.batch, { host, frame: this.frame, task: this.#task, reads: this.reads });
  }

  /** Sends what the task sets from now on to another host. */
  stageFor(host: Host): void {
    this.staged = this.stagedByHost.get(host) ?? noVariables();
    this.stagedByHost.set(host, this.staged);
  }

  /** `ansible_search_path`: the roles, the task's folder, then the playbook's. */
  searchPath(): readonly string[] {
    if (this.#searchPath) return this.#searchPath;
    const roles = this.frame?.roles.map(({ role }) => role.path) ?? [];
    const own = this.#task ? [dirname(this.#task.position.file)] : [];
    this.#searchPath = [...new Set([...roles, ...own, this.batch.play.folder])];
    return this.#searchPath;
  }

  /** A new one each time, since variables change between the items and attempts of a task. */
  environment(): Environment {
    const { context, run } = this.batch;
    const { plugins, vault } = run.project.options;
    const { tracker } = this.reads;
    return {
      variables: this,
      searchPath: this.searchPath(),
      context,
      written: run.written,
      older: olderRulesOf(run),
      regexTimeout: () => timeLimit(this),
      readOnly: run.options.plan,
      plugins,
      external: (kind, name) => externalPlugin(run.options.worker, kind, name, this),
      overridden: run.project.loading.resolver.overridden,
      beforeLookup: run.predictedChange ? (name) => (this.reads.predicted ||= WORLD_LOOKUPS.includes(name)) : undefined,
      onRead: tracker || run.unwritten.size > 0 ? (kind, name) => this.#onRead(kind, name) : undefined,
      previewedFiles: run.options.plan ? context.shared(PLAN).files : undefined,
      settings: () => settingsOf(run),
      matchHosts: (pattern) => run.options.inventory.select(pattern),
      decrypt: (text, password) =>
        (password === undefined
          ? (vault ?? new Vault())
          : new Vault([{ id: 'default', password }], context.secret)
        ).decrypt(text),
    };
  }

  #onRead(kind: ReadKind, name: string): void {
    this.reads.tracker?.read(kind, name);
    // What is rendered for the whole play has no task that could be unknown.
    if (kind === 'file' && this.#task) refuseUnwritten(this, name);
  }

  #guard(name: string, value: Source | undefined): void {
    const writer = this.frame?.parallel?.unordered.get(name);
    if (writer) {
      throw new RunbookError(
        `'${name}' is registered by the task at line ${writer.position.line}, which may run at the same time`,
        { hint: "Add that task's id to depends_on." },
      );
    }
    const uncertainty = value === undefined ? undefined : this.host?.uncertain.get(name);
    if (uncertainty === 'predicted') this.reads.predicted = true;
    if (uncertainty === 'unknown') {
      this.reads.unknown = name;
      throw new RunbookError(`'${name}' is known only in a real run`);
    }
  }
}
