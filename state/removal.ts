/** Deletes recorded resources, for a prune or for `delete`. */
import { RunbookError } from '../module_utils/errors.ts';
import { readMembers } from '../module_utils/helm/live.ts';
import { deployedObjects, diffObjects, learnSecrets } from '../module_utils/helm/manifest.ts';
import { isKept, keptByPolicy, uninstallRelease } from '../module_utils/helm/uninstall.ts';
import { nameOf, namespaceOf, withMetadata } from '../module_utils/k8s/objects.ts';
import { untilGone } from '../module_utils/k8s/wait/goals.ts';
import { waitFor } from '../module_utils/k8s/wait/wait.ts';
import { maskedSides } from '../module_utils/k8s/write/carry-out.ts';
import type { RunContext } from '../module_utils/module.ts';
import type { Diff, Gate, Operation } from '../module_utils/resources.ts';
import type { Dict } from '../module_utils/values.ts';
import type { Emit } from '../events/types.ts';
import type { Clusters } from './clusters.ts';
import { DeleteSet } from './contents.ts';
import { Dependents, PVC } from './dependents.ts';
import { type GuardedKind, reasonToKeep } from './guards.ts';
import { replacedWarning } from './ledger.ts';
import { type Live, type LiveObject, readAhead, readLive, withRelease } from './live.ts';
import { isRecorded } from './ownership.ts';
import { addressText, type StateEntry, keyOf } from './record.ts';
import { report } from './report.ts';
import type { Store } from './store.ts';

export interface RemovalOptions {
  readonly store: Store;
  readonly clusters: Clusters;
  readonly context: RunContext;
  readonly gate: Gate;
  readonly emit: Emit;
  readonly allowed: readonly GuardedKind[];
  /** The UIDs of the objects that this run's tasks named. */
  readonly wanted: ReadonlySet<string>;
  /** For each resource to go. */
  readonly timeoutSeconds: number;
  readonly reason: string | undefined;
}

export interface PendingDelete {
  readonly entry: StateEntry;
  readonly live: Live;
  /** What goes with it: its object, or the members of its release. */
  readonly objects: readonly Dict[];
}

async function objectsLost(live: Live): Promise<Dict[]> {
  if ('object' in live) return [live.object];
  const unkept = deployedObjects(live.release).filter((object) => !isKept(object));
  const members = await readMembers(live.client, unkept, live.release.namespace);
  // Helm deletes a member that this account may not read too, so its manifest is judged in its place.
  const unread = unkept.filter((object) => !members.some(({ wanted }) => wanted === object));
  return [
    ...members.flatMap((member) => (member.live ? [member.live] : [])),
    ...unread.map((object) => withMetadata(object, { namespace: namespaceOf(object) ?? live.release.namespace })),
  ];
}

const LAST_KINDS = [PVC, 'PersistentVolume', 'CustomResourceDefinition', 'Namespace'];

/** Reverse order of creation, but volumes after all that may use them, then CRDs, and namespaces last. */
function inStages(entries: readonly StateEntry[]): StateEntry[][] {
  const newestFirst = entries.toReversed();
  return [
    newestFirst.filter(({ kind }) => !LAST_KINDS.includes(kind)),
    ...LAST_KINDS.map((last) => newestFirst.filter(({ kind }) => kind === last)),
  ];
}

/** What the guards know of the rest of a deletion. */
interface Progress {
  readonly deleting: DeleteSet;
  readonly dependents: Dependents;
}

interface Kept {
  readonly entry: StateEntry;
  readonly reason: string;
  /** The cluster could not be asked. */
  readonly unanswered: boolean;
}

function diffOf(live: Live): Diff | undefined {
  if ('object' in live) return maskedSides(live.object, undefined);
  const objects = deployedObjects(live.release);
  return diffObjects(objects, objects.filter(isKept), live.release.namespace);
}

export class Removal {
  /** How many entries were held because the cluster could not be asked about them. */
  unanswered = 0;
  /** How many were held, for any reason. */
  held = 0;
  readonly #options: RemovalOptions;

  constructor(options: RemovalOptions) {
    this.#options = options;
  }

  /** Gives what may be deleted, in order. It reports what is held, and forgets what has gone. */
  async survey(entries: readonly StateEntry[]): Promise<PendingDelete[]> {
    const progress = { deleting: new DeleteSet(), dependents: new Dependents() };
    const deletes: PendingDelete[] = [];
    const clear = async (candidates: readonly StateEntry[]): Promise<Kept[]> => {
      const kept: Kept[] = [];
      for (const [entry, reading] of readAhead(candidates, (each) => this.#read(each))) {
        const found = await this.#inspect(entry, progress, reading);
        if (!found) continue;
        if ('reason' in found) {
          kept.push(found);
        } else {
          deletes.push(found);
          progress.deleting.add(entry, found.objects);
        }
      }
      return kept;
    };
    for (const stage of inStages(entries)) {
      let kept = await clear(stage);
      // What one entry kept in use may be free now that the later ones go too.
      for (let before = stage.length; kept.length < before; ) {
        before = kept.length;
        const guarded = kept.filter(({ unanswered }) => !unanswered).map(({ entry }) => entry);
        kept = [...kept.filter(({ unanswered }) => unanswered), ...(await clear(guarded))];
      }
      for (const each of kept) this.#keep(each);
    }
    return deletes;
  }

  /** What the user should know of each before agreeing. */
  describe({ entry, live }: PendingDelete): string {
    if ('object' in live) return addressText(entry);
    const claims = deployedObjects(live.release).filter((object) => object.kind === PVC && !isKept(object));
    const loss =
      claims.length > 0 ? `, with the PVCs that its chart does not keep: ${claims.map(nameOf).join(', ')}` : '';
    return addressText(entry) + loss;
  }

  /** Stops at the first failure. In check mode it reports what it would do. */
  async carryOut(deletes: readonly PendingDelete[]): Promise<void> {
    const { store, context, gate, reason, emit } = this.#options;
    // The cluster takes a moment to collect the dependents of what has gone.
    const progress = { deleting: new DeleteSet(), dependents: new Dependents() };
    for (const surveyed of deletes) {
      context.signal.throwIfAborted();
      await store.verifyLock();
      // The user may have taken minutes to answer, and an earlier step may have been held.
      const cleared = context.checkMode ? surveyed : await this.#inspect(surveyed.entry, progress);
      if (!cleared) continue;
      if ('reason' in cleared) {
        this.#keep(cleared);
        continue;
      }
      const { entry, live, objects } = cleared;
      if ('release' in live) learnSecrets(live.release, context);
      await gate.change({ resource: live.ref, action: 'delete', reason, diff: diffOf(live) }, async (operation) => {
        if (!context.checkMode) await this.#remove(live, operation);
      });
      for (const kept of 'release' in live ? keptByPolicy(live.release) : []) {
        report(emit, kept, 'kept', { reason: `the resource policy of the release ${entry.name} keeps it` });
      }
      progress.deleting.add(entry, objects);
      this.#forget(entry);
    }
  }

  async #remove(live: Live, operation: Operation): Promise<void> {
    if ('object' in live) return this.#removeObject(live, operation);
    const options = { wait: true, timeout: `${this.#options.timeoutSeconds}s` };
    await withRelease(live.client, live.release, (site) => uninstallRelease(site, live.release, options));
  }

  async #removeObject({ client, target, identity: { uid } }: LiveObject, operation: Operation): Promise<void> {
    const { timeoutSeconds } = this.#options;
    const reply = await client.delete(target, { preconditions: { uid }, propagationPolicy: 'Background' });
    if (!reply || reply.kind === 'Status') return;
    const onReason = (why: string): void => operation.waiting(why);
    const { state, reason } = await waitFor(client, { target, goal: untilGone(uid), onReason }, { timeoutSeconds });
    if (state !== 'ready') {
      throw new RunbookError(
        `${target.resource.kind} ${target.name} is still there after ${timeoutSeconds} s: ${reason}`,
        {
          hint: 'It stays recorded. runbook never removes a finalizer; run this again once the cause is fixed.',
        },
      );
    }
  }

  async #read(entry: StateEntry): Promise<Live | undefined> {
    return readLive(await this.#options.clusters.reach(entry.cluster), entry);
  }

  /** Gives `undefined` for an entry that it has forgotten. */
  async #inspect(
    entry: StateEntry,
    progress: Progress,
    reading = this.#read(entry),
  ): Promise<PendingDelete | Kept | undefined> {
    const { store, context, allowed, wanted, emit } = this.#options;
    const { lineage } = store.record;
    try {
      const live = await reading;
      if (!live || !isRecorded(entry, live.identity, lineage)) {
        if (live) context.warn(replacedWarning(entry));
        report(emit, entry, 'forgotten', { reason: live ? 'another has its name now' : 'it is already gone' });
        this.#forget(entry);
        return undefined;
      }
      const [objects, stateHome] = [await objectsLost(live), await store.backend.home?.()];
      const reason = await reasonToKeep(live.client, objects, {
        ...progress,
        entry,
        lineage,
        allowed,
        wanted,
        stateHome,
      });
      return reason === undefined ? { entry, live, objects } : { entry, reason, unanswered: false };
    } catch (error) {
      if (!(error instanceof RunbookError) || context.signal.aborted) throw error;
      return { entry, reason: error.message, unanswered: true };
    }
  }

  #keep({ entry, reason, unanswered }: Kept): void {
    if (unanswered) this.unanswered++;
    this.held++;
    entry.note = `held: ${reason}`;
    report(this.#options.emit, entry, 'held', { reason });
  }

  /** Saved when the run ends. After a crash, the next run finds the resource gone and forgets it again. */
  #forget(entry: StateEntry): void {
    this.#options.store.record.entries.delete(keyOf(entry));
  }
}
