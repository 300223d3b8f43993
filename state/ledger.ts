/** Keeps the record true as a run writes, and notes what the prune decision needs. */
import type { Clock } from '../module_utils/module.ts';
import type { Change, ClusterRef, Intent, ResourceRef, LiveIdentity } from '../module_utils/resources.ts';
import type { Coverage, Ledger, OutlineTask } from '../runner/tracking/ledger.ts';
import { UsedClusters } from './used-clusters.ts';
import { decide, nextOutline, type RunRecord, taskKey, type Verdict } from './decide.ts';
import { confirm, isRecorded } from './ownership.ts';
import { reachOf } from './reach.ts';
import { addressText, type StateEntry, type Identity, keyOf, RELEASE, type StateRecord } from './record.ts';
import type { Store } from './store.ts';

export interface LedgerOptions {
  readonly store: Pick<Store, 'record' | 'writable' | 'save' | 'verifyLock'>;
  readonly playbook: string;
  readonly clock: Clock;
  isUsersOwn(module: string): boolean;
  warn(message: string): void;
  /** A recorded resource that a task wants is no longer there. */
  vanished(resource: ResourceRef): void;
}

export class StateLedger implements Ledger {
  readonly owner: string | undefined;
  readonly run: RunRecord;
  readonly #clusters: UsedClusters;
  readonly #options: LedgerOptions;
  readonly #record: StateRecord;
  readonly #intents = new Map<string, Intent>();
  /** By the key of a `generateName` prefix, how many creates have had no answer. */
  readonly #unanswered = new Map<string, number>();

  constructor(options: LedgerOptions) {
    this.#options = options;
    this.#record = options.store.record;
    this.#clusters = new UsedClusters(this.#record);
    this.owner = options.store.writable ? this.#record.lineage : undefined;
    const { playbook } = options;
    this.run = {
      playbook,
      pruneBlocked: undefined,
      tasks: new Map(),
      loaded: new Set(),
      namedBy: new Map(),
      touchedUids: new Set(),
      clusters: new Set(),
    };
  }

  get connections(): ReadonlyMap<string, ClusterRef> {
    return this.#clusters.connections;
  }

  outline(tasks: readonly OutlineTask[], loaded?: string): void {
    if (loaded !== undefined) this.run.loaded.add(this.#task(loaded));
    for (const task of tasks.filter(({ key }) => !this.run.tasks.has(this.#task(key)))) {
      const { key, fingerprint, module, choosesTarget } = task;
      this.run.tasks.set(this.#task(key), {
        fingerprint,
        choosesTarget,
        isInclude: module === 'include',
        reach: reachOf(task, this.#options.isUsersOwn(module)),
        ranInFull: undefined,
        namedAny: false,
      });
    }
  }

  ran(key: string, coverage: Coverage): void {
    const task = this.run.tasks.get(this.#task(key));
    if (task) task.ranInFull = task.ranInFull !== false && coverage === 'fully';
  }

  blockPrune(reason: string): void {
    this.run.pruneBlocked ??= reason;
  }

  async claim(task: string, resource: ResourceRef, intent: Intent, live: LiveIdentity | undefined): Promise<void> {
    const identity = await this.#identify(resource);
    const key = keyOf(identity);
    if (live) this.#clusters.recognise(identity, live.uid);
    this.#noteNamed(task, key);
    this.#intents.set(key, intent);
    if (live) this.run.touchedUids.add(live.uid);
    const entry = this.#record.entries.get(key);
    if (!entry || entry.generated) return;
    if (live && isRecorded(entry, live, this.#record.lineage)) {
      confirm(entry, live);
    } else if (live || intent === 'absent') {
      this.#record.entries.delete(key);
      if (live && entry.status !== 'pending') this.#options.warn(replacedWarning(entry));
    } else if (entry.status !== 'pending') {
      this.#options.vanished(resource);
    }
  }

  async beforeChange(task: string, { resource, action }: Change): Promise<void> {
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
    const wantedBy = [...new Set([...(earlier?.wantedBy ?? []), this.#task(task)])];
    const since = new Date(clock.now()).toISOString();
    this.#record.entries.set(key, { ...identity, status: 'pending', since, wantedBy });
    await store.save();
  }

  async written(task: string, { resource }: Change, live: LiveIdentity & { readonly name?: string }): Promise<void> {
    const identity = await this.#identify(resource);
    const entry = this.#record.entries.get(keyOf(identity));
    if (!entry) return;
    if (!entry.generated) {
      confirm(entry, live);
      // An object's annotation tells a later run the same, so only a release needs saving at once.
      if (entry.kind === RELEASE) await this.#options.store.save();
      return;
    }
    const unanswered = (this.#unanswered.get(keyOf(entry)) ?? 1) - 1;
    this.#unanswered.set(keyOf(entry), unanswered);
    // A pending prefix takes in every object that has it, even one that the user has had forgotten.
    if (unanswered === 0) this.#record.entries.delete(keyOf(entry));
    const named = confirm({ ...entry, name: live.name ?? entry.name, wantedBy: [this.#task(task)] }, live);
    this.#record.entries.set(keyOf(named), named);
    this.#noteNamed(task, keyOf(named));
  }

  async afterChange(_task: string, { resource, action }: Change): Promise<void> {
    if (action === 'delete') this.#record.entries.delete(keyOf(await this.#identify(resource)));
  }

  /** Judges every entry, and brings the record's tasks up to date. */
  conclude(): Map<StateEntry, Verdict> {
    const verdicts = decide(this.#record, this.run);
    const outline = nextOutline(this.#record, this.run);
    this.#record.tasks.clear();
    for (const [key, fingerprint] of outline) this.#record.tasks.set(key, fingerprint);
    for (const [entry, verdict] of verdicts) {
      entry.wantedBy = verdict.wantedBy;
      if (verdict.action === 'wanted') entry.note = undefined;
      else if (this.run.pruneBlocked === undefined)
        entry.note = verdict.action === 'hold' ? `held: ${verdict.reason}` : UNWANTED;
    }
    return verdicts;
  }

  #task(key: string): string {
    return taskKey(this.run.playbook, key);
  }

  #noteNamed(task: string, key: string): void {
    this.run.namedBy.set(key, (this.run.namedBy.get(key) ?? new Set<string>()).add(this.#task(task)));
    const run = this.run.tasks.get(this.#task(task));
    if (run) run.namedAny = true;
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
