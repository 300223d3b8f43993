/** Whether a run proves that the playbook no longer wants an entry. Not having seen it is no proof. Pure. */
import type { Entry, StateRecord } from './record.ts';

export interface TaskRun {
  readonly fingerprint: string;
  /** It, or for an include one of its tasks, could create an object. */
  readonly canOwn: boolean;
  readonly isInclude: boolean;
  /** `undefined` when it was never reached. */
  ranInFull: boolean | undefined;
  claimedAny: boolean;
}

/** What a run saw. Task keys start with the playbook's name. */
export interface RunRecord {
  readonly playbook: string;
  /** Why the run as a whole proves nothing, if so. */
  spoiled: string | undefined;
  readonly tasks: Map<string, TaskRun>;
  /** By entry key, the tasks that named it. */
  readonly claims: Map<string, Set<string>>;
  readonly touchedUids: Set<string>;
  readonly clusters: Set<string>;
}

export type Verdict =
  | { readonly action: 'wanted' | 'prune'; readonly claimants: string[] }
  | { readonly action: 'hold'; readonly claimants: string[]; readonly reason: string };

export function taskKey(playbook: string, key: string): string {
  return `${playbook}: ${key}`;
}

/** Gives a function that says why a task may still want what it once claimed, or `undefined` if it cannot. */
function doubtsOf(run: RunRecord): (task: string) => string | undefined {
  const unfinishedIncludes = [...run.tasks].filter(([, task]) => task.isInclude && !task.ranInFull).map(([key]) => key);
  const known = new Map<string, string | undefined>();
  const doubt = (key: string): string | undefined => {
    if (!key.startsWith(taskKey(run.playbook, ''))) return `'${key}' may want it, and was not part of this run`;
    const include = unfinishedIncludes.find((outer) => key.startsWith(`${outer} > `));
    if (include !== undefined) return `'${include}' did not run in full`;
    const task = run.tasks.get(key);
    if (!task) return undefined;
    if (!task.ranInFull) return `'${key}' did not run in full`;
    return task.claimedAny || task.isInclude || !task.canOwn ? undefined : `'${key}' named no object`;
  };
  return (key) => {
    if (!known.has(key)) known.set(key, doubt(key));
    return known.get(key);
  };
}

/** A verdict for every entry, with the claimants to store for it. */
export function decide(record: StateRecord, run: RunRecord): Map<Entry, Verdict> {
  const doubt = doubtsOf(run);
  // An object may have moved into a task that is new or edited, and has not shown what it wants.
  const suspects = [...run.tasks]
    .filter(([key, task]) => task.canOwn && record.tasks.get(key) !== task.fingerprint && doubt(key) !== undefined)
    .map(([key]) => key);

  function judge(key: string, entry: Entry): Verdict {
    const claimers = [...(run.claims.get(key) ?? [])];
    const withEarlier = (...more: string[]): string[] => [...new Set([...entry.claimants, ...more])];
    if (claimers.length === 0 && entry.uid !== undefined && run.touchedUids.has(entry.uid)) {
      return { action: 'wanted', claimants: withEarlier() };
    }
    if (run.spoiled !== undefined) {
      if (claimers.length > 0) return { action: 'wanted', claimants: withEarlier(...claimers) };
      return { action: 'hold', claimants: withEarlier(), reason: run.spoiled };
    }
    if (claimers.length > 0) {
      const staying = entry.claimants.filter((task) => claimers.includes(task) || doubt(task) !== undefined);
      const heirs = staying.length < entry.claimants.length ? suspects : [];
      return { action: 'wanted', claimants: [...new Set([...staying, ...claimers, ...heirs])] };
    }
    const claimants = withEarlier(...suspects);
    const elsewhere = run.clusters.size > 0 && !run.clusters.has(entry.cluster);
    const reason = elsewhere ? 'this run did not use its cluster' : claimants.map(doubt).find(Boolean);
    return reason === undefined ? { action: 'prune', claimants } : { action: 'hold', claimants, reason };
  }
  return new Map([...record.entries].map(([key, entry]) => [entry, judge(key, entry)]));
}

/** The task fingerprints to store. Those of tasks that this run could not see are kept. */
export function nextOutline(record: StateRecord, run: RunRecord): Map<string, string> {
  if (run.spoiled !== undefined) return new Map(record.tasks);
  const doubt = doubtsOf(run);
  const unseen = [...record.tasks].filter(([key]) => !run.tasks.has(key) && doubt(key) !== undefined);
  const seen = [...run.tasks].filter(([, { canOwn }]) => canOwn).map(([key, task]) => [key, task.fingerprint] as const);
  return new Map([...unseen, ...seen].sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** A record of this size is one where losing half is more likely a slip than a wish. */
const SIZEABLE = 10;

/** Why a prune is too large to go ahead unasked. `before` and `now` count the entries around the run. */
export function excess(pruned: number, before: number, now: number): string | undefined {
  if (pruned > 0 && pruned === now) return 'everything that the state records';
  return before >= SIZEABLE && pruned > before / 2 ? `${pruned} of the ${before} recorded resources` : undefined;
}
