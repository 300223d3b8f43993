/** Keeps the record true as a run writes, and notes what the prune decision needs. */
import type { Clock } from '../module_utils/module.ts';
import type { Change, ClusterRef, Intent, LiveIdentity, ResourceRef } from '../module_utils/resources.ts';
import type { RunReads } from '../runner/tracking/inputs.ts';
import type { Coverage, Ledger, OutlineTask, TaskPass } from '../runner/tracking/ledger.ts';
import { decide, type Verdict } from './decide.ts';
import { confirm, isRecorded } from './ownership.ts';
import { Project, type ProjectPlace } from './project.ts';
import { addressText, type Identity, keyOf, RELEASE, type StateEntry, type StateRecord } from './record.ts';
import { RunInputs } from './run-inputs.ts';
import { type Naming, RunRecord } from './run-record.ts';
import type { Store } from './store.ts';
import { UsedClusters } from './used-clusters.ts';

export interface LedgerOptions {
  readonly store: Store;
  readonly place: ProjectPlace;
  readonly cwd: string;
  readonly clock: Clock;
  isSecret(this: void, text: string): boolean;
  warn(message: string): void;
  /** A recorded resource that a task wants is no longer there. */
  vanished(resource: ResourceRef): void;
}

export class StateLedger implements Ledger {
  readonly owner: string | undefined;
  readonly run: RunRecord;
  readonly #options: LedgerOptions;
  readonly #record: StateRecord;
  readonly #project: Project;
  readonly #clusters: UsedClusters;
  readonly #earlierEntries: ReadonlySet<StateEntry>;
  /** By the machine's own clock, as the times of files are. */
  readonly #started = Date.now() + 1;
  readonly #intents = new Map<string, Intent>();
  /** By the key of a `generateName` prefix, how many creates have had no answer. */
  readonly #unanswered = new Map<string, number>();
  #reads: RunReads | undefined;
  /** For pending entries, whose wishes the end of the run works out again. */
  #inputsSoFar: RunInputs | undefined;

  constructor(options: LedgerOptions) {
    this.#options = options;
    this.#record = options.store.record;
    this.#project = new Project(this.#record, options.place);
    this.#clusters = new UsedClusters(this.#record);
    this.#earlierEntries = new Set(this.#record.entries.values());
    this.owner = options.store.writable ? this.#record.lineage : undefined;
    this.run = new RunRecord(this.#project.stored.playbook);
  }

  get entriesBefore(): number {
    return this.#earlierEntries.size;
  }

  get connections(): ReadonlyMap<string, ClusterRef> {
    return this.#clusters.connections;
  }

  outline(tasks: readonly OutlineTask[], loaded?: string): void {
    this.run.addTasks(tasks, loaded);
  }

  watch(reads: RunReads): void {
    this.#reads = reads;
  }

  beforeOpaque(): Promise<void> {
    return this.#options.store.verifyLock();
  }

  ran(key: string, coverage: Coverage): void {
    this.run.ran(key, coverage);
  }

  blockPrune(reason: string): void {
    this.run.pruneBlocked ??= reason;
  }

  async claim(pass: TaskPass, resource: ResourceRef, intent: Intent, live: LiveIdentity | undefined): Promise<void> {
    const identity = await this.#identify(resource);
    const key = keyOf(identity);
    if (live) this.#clusters.recognise(identity, live.uid);
    this.#noteNaming(identity, {
      pass,
      kind: identity.kind,
      existed: live !== undefined,
      generated: Boolean(identity.generated),
    });
    this.#intents.set(key, intent);
    if (live) this.run.touchedUids.add(live.uid);
    const entry = this.#record.entries.get(key);
    if (!entry || entry.generated) return;
    this.run.namesEarlierEntry ||= this.#earlierEntries.has(entry);
    if (live && isRecorded(entry, live, this.#record.lineage)) {
      confirm(entry, live);
    } else if (live || intent === 'absent') {
      this.#record.entries.delete(key);
      if (live && entry.status !== 'pending') this.#options.warn(replacedWarning(entry));
    } else if (entry.status !== 'pending') {
      this.#options.vanished(resource);
    }
  }

  async beforeChange(pass: TaskPass, { resource, action }: Change): Promise<void> {
    const { store, clock } = this.#options;
    const identity = await this.#identify(resource);
    const key = keyOf(identity);
    const earlier = this.#record.entries.get(key);
    const creates = action === 'create' && (identity.generated || this.#intents.get(key) === 'present');
    if (!creates && !(action === 'replace' && earlier?.status === 'created')) return store.verifyLock();
    if (!store.writable)
      return this.#options.warn(`${addressText(identity)} is not recorded, as --check saves no state.`);
    // One left by an earlier run counts too.
    if (identity.generated) this.#unanswered.set(key, (this.#unanswered.get(key) ?? (earlier ? 1 : 0)) + 1);
    const since = new Date(clock.now()).toISOString();
    const entry: StateEntry = { ...identity, status: 'pending', since, wantedBy: earlier?.wantedBy ?? [] };
    this.#record.entries.set(key, entry);
    const naming = { pass, kind: entry.kind, existed: false, generated: Boolean(entry.generated) };
    this.#inputsSoFar ??= this.#inputs();
    const want = this.#inputsSoFar.wantOf(naming, entry);
    const text = JSON.stringify(want);
    entry.wantedBy = [...entry.wantedBy.filter((each) => JSON.stringify(each) !== text), want];
    await store.saveEntry(entry);
  }

  async written(pass: TaskPass, { resource }: Change, live: LiveIdentity & { readonly name?: string }): Promise<void> {
    const identity = await this.#identify(resource);
    const entry = this.#record.entries.get(keyOf(identity));
    if (!entry) return;
    if (!entry.generated) {
      confirm(entry, live);
      // An object's annotation tells a later run the same, so only a release needs saving at once.
      if (entry.kind === RELEASE) await this.#options.store.saveEntry(entry);
      return;
    }
    const unanswered = (this.#unanswered.get(keyOf(entry)) ?? 1) - 1;
    this.#unanswered.set(keyOf(entry), unanswered);
    // A pending prefix takes in every object that has it, even one that the user has had forgotten.
    if (unanswered === 0) this.#record.entries.delete(keyOf(entry));
    const named = confirm({ ...entry, name: live.name ?? entry.name, wantedBy: entry.wantedBy.slice(-1) }, live);
    this.#record.entries.set(keyOf(named), named);
    this.#noteNaming(named, { pass, kind: named.kind, existed: false, generated: true });
  }

  async afterChange(_pass: TaskPass, { resource, action }: Change): Promise<void> {
    if (action === 'delete') this.#record.entries.delete(keyOf(await this.#identify(resource)));
  }

  /** Judges every entry, and brings the record's tasks up to date. */
  conclude(): Map<StateEntry, Verdict> {
    const verdicts = decide({ record: this.#record, project: this.#project, run: this.run, inputs: this.#inputs() });
    for (const [entry, verdict] of verdicts) {
      if (verdict.action === 'wanted') entry.note = undefined;
      else if (this.run.pruneBlocked === undefined)
        entry.note = verdict.action === 'keep' ? `held: ${verdict.reason}` : UNWANTED;
    }
    return verdicts;
  }

  #inputs(): RunInputs {
    const { cwd, isSecret } = this.#options;
    const reads = this.#reads;
    if (!reads) throw new Error('The ledger is used outside a run');
    return new RunInputs({
      record: this.#record,
      project: this.#project,
      run: this.run,
      reads,
      cwd,
      started: this.#started,
      isSecret,
    });
  }

  #noteNaming(identity: Identity, naming: Naming): void {
    const { namings, tasks } = this.run;
    const known = namings.get(keyOf(identity));
    if (known) known.push(naming);
    else namings.set(keyOf(identity), [naming]);
    const task = tasks.get(naming.pass.task);
    if (task) task.clusters.add(identity.cluster);
    else this.blockPrune('a task outside the outline named an object');
  }

  async #identify(resource: ResourceRef): Promise<Identity> {
    const cluster = await this.#clusters.idOf(resource.cluster).catch((error: unknown) => {
      this.blockPrune('a cluster could not be identified');
      throw error;
    });
    this.run.clusters.add(cluster);
    const { namespace, name } = resource;
    const { apiVersion, kind } = resource.type === 'release' ? { apiVersion: '', kind: RELEASE } : resource;
    return {
      cluster,
      apiVersion,
      kind,
      namespace,
      name,
      generated: resource.type === 'object' ? resource.generated : undefined,
    };
  }
}

export const UNWANTED = 'no longer in the playbook';

export function replacedWarning(entry: StateEntry): string {
  return `${addressText(entry)} was deleted and created again by someone else, so it is no longer recorded.`;
}
