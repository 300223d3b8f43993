/** Whether a run proves that the playbook no longer wants an entry. Not having seen it is no proof. Pure. */
import { canCreate, type Reach } from './reach.ts';
import { clusterLabel, type StateEntry, type StateRecord } from './record.ts';

export interface TaskRun {
  readonly fingerprint: string;
  readonly reach: Reach;
  readonly isInclude: boolean;
  readonly choosesTarget: boolean;
  /** `undefined` when it was never reached. */
  ranInFull: boolean | undefined;
  namedAny: boolean;
}

/** What a run saw. Task keys start with the playbook's name. */
export interface RunRecord {
  readonly playbook: string;
  /** Why the run as a whole proves nothing, if so. */
  pruneBlocked: string | undefined;
  readonly tasks: Map<string, TaskRun>;
  /** How the keys start in each file or role that an include loaded. */
  readonly loaded: Set<string>;
  /** By entry key, the tasks that named it. */
  readonly namedBy: Map<string, Set<string>>;
  readonly touchedUids: Set<string>;
  readonly clusters: Set<string>;
}

export type Verdict =
  | { readonly action: 'wanted' | 'prune'; readonly wantedBy: string[] }
  | { readonly action: 'hold'; readonly wantedBy: string[]; readonly reason: string };

export function taskKey(playbook: string, key: string): string {
  return `${playbook}: ${key}`;
}

type KeepReason = (task: string) => string | undefined;

const isInside = (key: string, outer: string): boolean => key.startsWith(`${outer} > `);

/** Gives a function that says why a task has not shown all that it wants, or `undefined` if it has, or is gone. */
function keepReasonsOf(run: RunRecord): KeepReason {
  const includes = [...run.tasks].filter(([, task]) => task.isInclude);
  const known = new Map<string, string | undefined>();
  const keepReason: KeepReason = (key) => {
    if (!key.startsWith(taskKey(run.playbook, ''))) return `'${key}' may want it, and was not part of this run`;
    const task = run.tasks.get(key);
    for (const [outer, { ranInFull, choosesTarget }] of includes.filter(([each]) => isInside(key, each))) {
      if (!ranInFull) return `'${outer}' did not run in full`;
      if (choosesTarget && ![...run.loaded].some((part) => isInside(part, outer) && isInside(key, part)))
        return `'${outer}' included other tasks this time`;
    }
    return task && !task.ranInFull ? `'${key}' did not run in full` : undefined;
  };
  return (key) => {
    if (!known.has(key)) known.set(key, keepReason(key));
    return known.get(key);
  };
}

/**
 * Gives the tasks that an entry may have moved into: those that are new or edited, and have not shown what they want.
 * One that was only renamed or moved can have nothing but what it had under its earlier key.
 */
function skippedTasksOf(record: StateRecord, run: RunRecord, keepReason: KeepReason): (entry: StateEntry) => string[] {
  const displaced = [...record.tasks].filter(([key, earlier]) =>
    run.tasks.has(key) ? run.tasks.get(key)?.fingerprint !== earlier : keepReason(key) === undefined,
  );
  const skippedTasks = [...run.tasks]
    .filter(([key, { fingerprint }]) => record.tasks.get(key) !== fingerprint && keepReason(key) !== undefined)
    .map(([key, { reach, fingerprint }]) => {
      const origins = displaced.filter(([, earlier]) => earlier === fingerprint).map(([origin]) => origin);
      return { key, reach, origins };
    });
  // A run that failed records which tasks named an entry, but not their fingerprints.
  const mayBe = (task: string, origin: string): boolean =>
    task === origin || isInside(task, origin) || !(record.tasks.has(task) || run.tasks.has(task));
  return ({ kind, wantedBy }) =>
    skippedTasks
      .filter(({ reach }) => canCreate(reach, kind))
      .filter(
        ({ origins }) => origins.length === 0 || origins.some((origin) => wantedBy.some((one) => mayBe(one, origin))),
      )
      .map(({ key }) => key);
}

/** A verdict for every entry, with the tasks that may still want it. */
export function decide(record: StateRecord, run: RunRecord): Map<StateEntry, Verdict> {
  const notRunInFull = keepReasonsOf(run);
  const skippedTasks = skippedTasksOf(record, run, notRunInFull);
  const keepReason: KeepReason = (key) => {
    const task = run.tasks.get(key);
    const isSilent = task && !task.namedAny && !task.isInclude && canCreate(task.reach);
    return notRunInFull(key) ?? (isSilent ? `'${key}' named no object` : undefined);
  };

  function judge(key: string, entry: StateEntry): Verdict {
    const namedBy = [...(run.namedBy.get(key) ?? [])];
    const withEarlier = (...more: string[]): string[] => [...new Set([...entry.wantedBy, ...more])];
    if (namedBy.length === 0 && entry.uid !== undefined && run.touchedUids.has(entry.uid)) {
      return { action: 'wanted', wantedBy: withEarlier() };
    }
    if (run.pruneBlocked !== undefined) {
      if (namedBy.length > 0) return { action: 'wanted', wantedBy: withEarlier(...namedBy) };
      return { action: 'hold', wantedBy: withEarlier(), reason: run.pruneBlocked };
    }
    if (namedBy.length > 0) {
      const staying = entry.wantedBy.filter((task) => namedBy.includes(task) || keepReason(task) !== undefined);
      const otherOwners = staying.length < entry.wantedBy.length ? skippedTasks(entry) : [];
      return { action: 'wanted', wantedBy: [...new Set([...staying, ...namedBy, ...otherOwners])] };
    }
    const wantedBy = withEarlier(...skippedTasks(entry));
    const elsewhere = run.clusters.size > 0 && !run.clusters.has(entry.cluster);
    const reason = elsewhere
      ? `this run did not use its cluster, ${clusterLabel(entry.cluster)}`
      : wantedBy.map(keepReason).find(Boolean);
    return reason === undefined ? { action: 'prune', wantedBy } : { action: 'hold', wantedBy, reason };
  }
  return new Map([...record.entries].map(([key, entry]) => [entry, judge(key, entry)]));
}

/** The task fingerprints to store. Those of tasks that this run could not see are kept. */
export function nextOutline(record: StateRecord, run: RunRecord): Map<string, string> {
  if (run.pruneBlocked !== undefined) return new Map(record.tasks);
  const keepReason = keepReasonsOf(run);
  const unseen = [...record.tasks].filter(([key]) => !run.tasks.has(key) && keepReason(key) !== undefined);
  const seen = [...run.tasks]
    .filter(([, { reach }]) => canCreate(reach))
    .map(([key, task]) => [key, task.fingerprint] as const);
  return new Map([...unseen, ...seen].sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** A record of this size is one where losing half is more likely a slip than a wish. */
const SIZEABLE = 10;

/** Why a prune is too large to go ahead unasked. `before` and `now` count the entries around the run. */
export function excess(pruned: number, before: number, now: number): string | undefined {
  if (pruned > 0 && pruned === now) return 'everything that the state records';
  return before >= SIZEABLE && pruned > before / 2 ? `${pruned} of the ${before} recorded resources` : undefined;
}
