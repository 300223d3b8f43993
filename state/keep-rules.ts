/**
 * An object is pruned only when an edit to the project explains why no task names it. Each rule here gives another
 * explanation, which is a reason to keep it.
 */
import type { Inputs } from '../runner/tracking/inputs.ts';
import { isPartial } from './digests.ts';
import type { Comparison } from './edits.ts';
import { canCreate, reachThroughFiles } from './reach.ts';
import { addressText, clusterLabel, type StateEntry, type StoredInputs, type StoredItem } from './record.ts';
import type { SeenTask } from './run-record.ts';

/** One task's earlier wish for an entry, beside this run. */
export interface Case extends Comparison {
  readonly entry: StateEntry;
  readonly task: string;
  readonly items: readonly StoredItem[];
  readonly earlier: StoredInputs;
}

/** The entry belongs to another environment. Entries of one environment share the `id`. */
export interface OtherEnvironment {
  readonly id: string;
  readonly reason: string;
}

const quoted = ({ run }: Comparison, key: string): string => `'${run.fullName(key)}'`;

function selectionText(name: string): string {
  const [kind, ...rest] = name.split(':');
  const last = rest.at(-1);
  if (kind === 'extra') return `-e ${last}`;
  if (kind === 'env') return `the environment variable ${last}`;
  if (kind === 'prompt') return `the answer for ${last}`;
  if (kind === 'inventory') return `the inventory's ${last}`;
  return rest.join('') === '' ? "the inventory's hosts" : `the groups of ${rest.join(':')}`;
}

function otherProject({ record, project, earlier }: Case): OtherEnvironment | undefined {
  const other = record.projects.get(earlier.project);
  if (earlier.project === project.id || !other) return undefined;
  const reason = `${other.playbook} of ${other.remote ?? other.folder} recorded it, and was not part of this run`;
  return { id: `project ${earlier.project}`, reason };
}

function otherInventory({ project, earlier }: Case): OtherEnvironment | undefined {
  if (earlier.inventory === project.inventory) return undefined;
  const reason = `it was recorded with ${earlier.inventory === undefined ? 'no inventory' : `the inventory ${earlier.inventory}`}`;
  return { id: `inventory ${earlier.inventory}`, reason };
}

function otherSelection({ inputs, entry, earlier }: Case): OtherEnvironment | undefined {
  for (const [name, digest] of Object.entries(earlier.selection ?? {})) {
    if (inputs.digests.ofSelection(name, inputs.reads.selectionValue(name), addressText(entry), digest) === digest)
      continue;
    const id = isPartial(digest) ? name : `${name} ${digest}`;
    return { id, reason: `it was recorded with another value of ${selectionText(name)}` };
  }
  return undefined;
}

/** As when `-e env=stage` is given in the place of a default. */
function newSelection({ run, inputs, task, earlier }: Case): OtherEnvironment | undefined {
  const reader = run.tasks.has(task) ? task : run.unloadedBy(task)?.key;
  const name = (reader === undefined ? [] : inputs.selectionOf(reader, earlier.host)).find(
    (each) => earlier.selection?.[each] === undefined && inputs.reads.selectionValue(each) !== undefined,
  );
  return name === undefined
    ? undefined
    : { id: `no ${name}`, reason: `it was recorded without ${selectionText(name)}` };
}

function otherHost(subject: Case): OtherEnvironment | undefined {
  const { run, inputs, task, earlier } = subject;
  if (!run.tasks.get(task)?.ranInFull || inputs.reads.tasks.get(task)?.byHost.has(earlier.host)) return undefined;
  // A host that add_host no longer adds is explained, or not, by what that task reads.
  const exists =
    inputs.reads.changedHosts.has(earlier.host) || earlier.selection?.[`groups:${earlier.host}`] !== undefined;
  return exists
    ? { id: `host ${earlier.host}`, reason: `${quoted(subject, task)} did not run on ${earlier.host}` }
    : undefined;
}

export function otherEnvironment(subject: Case): OtherEnvironment | undefined {
  return (
    otherProject(subject) ??
    otherInventory(subject) ??
    otherSelection(subject) ??
    newSelection(subject) ??
    otherHost(subject)
  );
}

function otherCluster({ run, entry, task }: Case): string | undefined {
  const own = run.tasks.get(task)?.clusters;
  const used = own?.size ? own : run.clusters;
  if (used.size === 0 || used.has(entry.cluster)) return undefined;
  return `${run.clusters.has(entry.cluster) ? 'its task' : 'this run'} did not use its cluster, ${clusterLabel(entry.cluster)}`;
}

/** Why the variables that tasks set may differ from when the entry was named, though nobody edited them. */
function otherSetters(subject: Case, before: readonly string[] = [], now: Inputs | undefined): string | undefined {
  const { run, inputs, project, earlier } = subject;
  for (const setter of before) {
    const runTime = inputs.runTimeOf(setter) ?? inputs.runTimeOf(setter, 'conditions');
    const reason = run.whyNotInFull(setter) ?? (runTime && `${quoted(subject, setter)} read ${runTime}`);
    if (reason) return `${reason}, and sets what its task reads`;
  }
  const added = [...(now?.setBy ?? [])].find((setter) => !before.includes(setter));
  if (added !== undefined) return `${quoted(subject, added)} did not set what its task reads when it was recorded`;
  const isEdited = (setter: string): boolean => (project.stored.tasks.get(setter)?.edited ?? 0) > earlier.revision;
  const skipped = [...(now?.skippedSetters ?? [])].find(isEdited);
  return skipped && `${quoted(subject, skipped)} was edited and skipped, and sets what its task reads`;
}

function itemIsGone(subject: Case): boolean {
  const { run, inputs, items, earlier } = subject;
  return items.some(({ loop, digest, setBy }) => {
    const reads = inputs.reads.tasks.get(loop)?.byHost.get(earlier.host);
    if (!reads || run.tasks.get(loop)?.loop === undefined || inputs.itemsOf(loop)?.has(digest) !== false) return false;
    // A pass of an include that was skipped might have had the item.
    return run.includesAround(loop).every(({ ranInFull }) => ranInFull) && !otherSetters(subject, setBy, reads.loop);
  });
}

/** It ran, and yet named nothing, as when its definition is empty. */
function isSilent({ inputs }: Comparison, task: SeenTask): boolean {
  const reads = inputs.reads.tasks.get(task.key);
  const hasNoItems = task.loop !== undefined && reads?.items.size === 0;
  return task.clusters.size === 0 && !task.isInclude && canCreate(task.reach) && !hasNoItems;
}

/** A secret value is not compared, so here it takes an edit of the task itself to explain anything. */
function uncomparedSelection({ project, earlier }: Case, task: string): string | undefined {
  const [name] = Object.entries(earlier.selection ?? {}).find(([, digest]) => isPartial(digest)) ?? [];
  const isEdited = (project.stored.tasks.get(task)?.changed ?? 0) > earlier.revision;
  return name && !isEdited ? `${selectionText(name)} is secret, so runbook cannot tell whether it differs` : undefined;
}

/** Why the entry's own task may still want it. */
export function stillWanted(subject: Case): string | undefined {
  const { run, inputs, task, earlier } = subject;
  const cluster = otherCluster(subject);
  if (cluster || run.isGone(task) || itemIsGone(subject)) return cluster;
  const include = run.tasks.has(task) ? undefined : run.unloadedBy(task);
  // The tasks of an item that a loop no longer has are judged by that loop.
  const judged = include?.target === 'by item' ? include.key : task;
  const seen = run.tasks.get(judged);
  const notInFull = run.whyNotInFull(judged);
  if (notInFull || !seen) return notInFull;
  if (isSilent(subject, seen)) return `${quoted(subject, judged)} named no object`;
  const reads = inputs.reads.tasks.get(judged);
  if (reads?.prunes) return undefined;
  const runTime = earlier.runTime ?? inputs.runTimeOf(judged);
  if (runTime) return `${quoted(subject, judged)} depends on ${runTime}, and has no runbook_prune: true`;
  return (
    otherSetters(subject, earlier.setBy, reads?.byHost.get(earlier.host)?.inputs) ??
    uncomparedSelection(subject, judged)
  );
}

/** Why a task that ran may want an object of this kind that it did not name. */
function mayHide(subject: Case, task: SeenTask): string | undefined {
  const { inputs, entry } = subject;
  const reads = inputs.reads.tasks.get(task.key);
  if (task.traits.opaque) return 'can create anything';
  if (task.target === 'chosen') return 'may include other tasks another time';
  if (isSilent(subject, task)) return 'named no object';
  const runTime = reads?.prunes ? undefined : inputs.runTimeOf(task.key);
  if (!runTime) return undefined;
  const texts = inputs.files.sources(reads?.files ?? []).map((source) => inputs.files.text(source) ?? '');
  return canCreate(reachThroughFiles(task, texts), entry.kind) ? `depends on ${runTime}` : undefined;
}

/** Why the entry may have moved into a task that is new or edited since it was last named. */
export function mayHaveMoved(subject: Case, among: 'all' | 'skipped' = 'all'): string | undefined {
  const { project, run, inputs, entry, task: own, earlier } = subject;
  const around = run.includesAround(own).map(({ key }) => key);
  for (const [key, { edited }] of project.stored.tasks) {
    const namesIt = inputs.reads.tasks.get(key)?.skippedNames.has(entry.name);
    if ((edited <= earlier.revision && !namesIt) || key === own || around.includes(key)) continue;
    const task = run.tasks.get(key);
    if (task && !canCreate(task.reach, entry.kind)) continue;
    const skipped = run.whyNotInFull(key) && !(among === 'skipped' && task?.traits.opaque) && 'did not run in full';
    const why = skipped || (among === 'all' && task && mayHide(subject, task));
    if (why) return `it may have moved to ${quoted(subject, key)}, which ${why}`;
  }
  return undefined;
}
