/** Decides for each entry whether it is wanted, kept or pruned. keep-rules.ts has the rules. */
import { type Comparison, recordEdits } from './edits.ts';
import { type Case, mayHaveMoved, otherEnvironment, stillWanted } from './keep-rules.ts';
import type { StateEntry, StoredInputs, Want } from './record.ts';
import type { Naming } from './run-record.ts';

export type Verdict = { readonly action: 'wanted' | 'prune' } | { readonly action: 'keep'; readonly reason: string };

/** Stands for the task of an adopted entry that no task has named yet. */
const NO_TASK = '(adopted)';

/** Of the wishes from other environments, an entry that is still named remembers this many. One keeps it as well as more. */
const MOST_OTHERS = 10;

function caseOf(comparison: Comparison, entry: StateEntry, want: Want, earlier: StoredInputs): Case {
  return { ...comparison, entry, task: want.task, items: want.items ?? [], earlier };
}

function keepReason(comparison: Comparison, entry: StateEntry, want: Want): string | undefined {
  if (!want.inputs) return `'${want.task}' named it before runbook recorded what tasks read`;
  const subject = caseOf(comparison, entry, want, want.inputs);
  if (want.task === NO_TASK && want.inputs.project === comparison.project.id)
    return stillWanted(subject) ?? mayHaveMoved(subject);
  return otherEnvironment(subject)?.reason ?? stillWanted(subject) ?? mayHaveMoved(subject);
}

/** What this run adds to a wish for an entry that it did not name. */
function updated(comparison: Comparison, entry: StateEntry, want: Want): Want {
  const subject = want.inputs && caseOf(comparison, entry, want, want.inputs);
  if (!subject || otherEnvironment(subject) || !stillWanted(subject)) return want;
  const { project, run, inputs, earlier } = subject;
  const runTime = earlier.runTime ?? inputs.runTimeOf(want.task);
  // An entry that an unedited task merely did not name has moved nowhere, whatever else was edited.
  const isUnedited =
    run.tasks.has(want.task) && (project.stored.tasks.get(want.task)?.changed ?? 0) <= earlier.revision;
  const isExplained = runTime !== undefined || run.whyNotInFull(want.task) !== undefined;
  const revision = isExplained && (isUnedited || !mayHaveMoved(subject)) ? project.stored.revision : earlier.revision;
  // What was run-time data once stays so, though a later run may find a file unchanged.
  const items = want.items?.filter(({ loop }) => !inputs.runTimeOf(loop, 'loop'));
  return {
    ...want,
    items: items?.length ? items : undefined,
    inputs: { ...earlier, revision, runTime },
  };
}

/** The other environments that have entries of their own, which this run would have named if it were one of them. */
function livingEnvironments(comparison: Comparison, unnamed: readonly StateEntry[]): Set<string> {
  const living = new Set<string>();
  for (const entry of unnamed) {
    for (const want of entry.wantedBy) {
      const other = want.inputs && otherEnvironment(caseOf(comparison, entry, want, want.inputs));
      if (other && !comparison.run.whyNotInFull(want.task)) living.add(other.id);
    }
  }
  return living;
}

/** One wish for each task and host. An object that several items name belongs to none of them. */
function presentWants({ run, inputs }: Comparison, entry: StateEntry, namings: readonly Naming[]): Want[] {
  const wants = new Map<string, Want>();
  const itemsOf = ({ items }: Want): string => items?.map(({ digest }) => digest).join() ?? '';
  for (const naming of namings) {
    const want = inputs.wantOf(naming, entry);
    const id = `${want.task}\n${naming.pass.host}`;
    const other = wants.get(id);
    const earlier = entry.wantedBy.filter(
      ({ task, inputs }) => task === want.task && inputs?.host === naming.pass.host,
    );
    // The item that named it earlier may have been skipped this time.
    const hasChangedHands = earlier.length > 0 && !earlier.some((each) => itemsOf(each) === itemsOf(want));
    const isShared = other ? itemsOf(other) !== itemsOf(want) : hasChangedHands && run.whyNotInFull(want.task);
    wants.set(id, isShared ? { ...want, items: undefined } : want);
  }
  return [...wants.values()];
}

/** The earlier wishes for an entry that still stand beside those of this run. */
function standingWants(
  comparison: Comparison,
  entry: StateEntry,
  present: readonly Want[],
  living: ReadonlySet<string>,
): Want[] {
  const { record, project, run } = comparison;
  const stands = (want: Want): boolean => {
    if (!want.inputs) return !present.some(({ task }) => run.fullName(task) === want.task);
    if (want.task === NO_TASK) return false;
    const subject = caseOf(comparison, entry, want, want.inputs);
    const other = otherEnvironment(subject);
    const again = present.filter(({ task }) => task === want.task);
    if (!other && again.some(({ inputs }) => inputs?.host === want.inputs?.host)) return false;
    if (run.pruneBlocked !== undefined || (other && living.has(other.id))) return true;
    // Nothing else is left of that environment, so this run follows on from it: a new image tag, a moved project.
    if (other && again.length > 0)
      return record.projects.get(want.inputs.project)?.playbook !== project.stored.playbook;
    if (want.inputs.project !== project.id) return true;
    return (stillWanted(subject) ?? mayHaveMoved(subject, 'skipped')) !== undefined;
  };
  const standing = entry.wantedBy.filter(stands);
  const others = standing.filter(
    (want) => want.inputs && otherEnvironment(caseOf(comparison, entry, want, want.inputs)),
  );
  const dropped = others.slice(0, -MOST_OTHERS);
  return standing.filter((want) => !dropped.includes(want));
}

/** A verdict for every entry. It brings the record's tasks and wishes up to date. */
export function decide(comparison: Comparison): Map<StateEntry, Verdict> {
  const { record, project, run } = comparison;
  const adopted = { project: project.id, revision: project.stored.revision, host: '' };
  recordEdits(comparison);
  const unnamed = [...record.entries].filter(([key]) => !run.namings.has(key)).map(([, entry]) => entry);
  const living = livingEnvironments(comparison, unnamed);

  function judge(key: string, entry: StateEntry): Verdict {
    const namings = run.namings.get(key);
    if (namings) {
      const present = presentWants(comparison, entry, namings);
      entry.wantedBy = [...standingWants(comparison, entry, present, living), ...present];
    }
    if (namings || (entry.uid !== undefined && run.touchedUids.has(entry.uid))) return { action: 'wanted' };
    if (entry.wantedBy.length === 0) entry.wantedBy = [{ task: NO_TASK, inputs: adopted }];
    if (run.pruneBlocked !== undefined) {
      entry.wantedBy = entry.wantedBy.map((want) => updated(comparison, entry, want));
      return { action: 'keep', reason: run.pruneBlocked };
    }
    const reasons = entry.wantedBy.map((want) => keepReason(comparison, entry, want));
    const reason = reasons.find(Boolean);
    if (reason === undefined) return { action: 'prune' };
    // What this run has withdrawn must not keep the entry when another environment withdraws the rest.
    const standing = entry.wantedBy.filter((_, index) => reasons[index] !== undefined);
    entry.wantedBy = standing.map((want) => updated(comparison, entry, want));
    return { action: 'keep', reason };
  }
  return new Map([...record.entries].map(([key, entry]) => [entry, judge(key, entry)]));
}

/** A record of this size is one where losing half is more likely a slip than a wish. */
const SIZEABLE = 10;

/** Why a prune is too large to go ahead unasked. `before` counts the entries from before the run. */
export function whyTooLarge(pruned: number, before: number, namesAny: boolean): string | undefined {
  if (pruned > 0 && pruned >= before) return 'everything that the state records from earlier runs';
  if (pruned > 0 && !namesAny) return `${pruned} of the ${before} recorded resources, and the run named none of them`;
  return before >= SIZEABLE && pruned > before / 2 ? `${pruned} of the ${before} recorded resources` : undefined;
}
