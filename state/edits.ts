/** Finds the tasks that are new or edited since the last run. An object may have moved into any of them. */
import { relative } from 'node:path';
import type { Project } from './project.ts';
import { canCreate } from './reach.ts';
import type { StateRecord, StoredTask, Want } from './record.ts';
import { followRenames } from './renames.ts';
import type { RunInputs } from './run-inputs.ts';
import type { RunRecord, SeenTask } from './run-record.ts';

export interface Comparison {
  readonly record: StateRecord;
  readonly project: Project;
  readonly run: RunRecord;
  readonly inputs: RunInputs;
}

/** By loop and item digest, the kinds that the item created; none if it named what an item that is gone had named. */
function freshItems({ record, run, inputs }: Comparison): Map<string, Set<string>> {
  const created = new Map<string, Set<string>>();
  const successors = new Set<string>();
  for (const [key, namings] of run.namings) {
    const earlier = record.entries.get(key)?.wantedBy.flatMap(({ items }) => items ?? []) ?? [];
    for (const { pass, kind, existed } of namings) {
      for (const { loop, name } of pass.items) {
        const items = inputs.itemsOf(loop);
        const id = `${loop}\n${items && inputs.itemDigest(name)}`;
        if (!existed) created.set(id, (created.get(id) ?? new Set<string>()).add(kind));
        if (earlier.some((item) => item.loop === loop && !items?.has(item.digest))) successors.add(id);
      }
    }
  }
  for (const id of successors) created.delete(id);
  return created;
}

function gainedItems({ project, inputs }: Comparison, loop: string): string[] {
  const earlier = new Set(project.stored.tasks.get(loop)?.items);
  return [...(inputs.itemsOf(loop) ?? [])].filter((digest) => !earlier.has(digest));
}

/** An item that is gone may only have been edited. What it wanted then passes to each new item that it may have become. */
function followEditedItems(comparison: Comparison, fresh: ReadonlyMap<string, ReadonlySet<string>>): void {
  const { record, project, inputs } = comparison;
  const successorsOf = (want: Want, kind: string): Want[] => {
    const { items = [] } = want;
    const gone = items.find(({ loop, digest }) => inputs.itemsOf(loop)?.has(digest) === false);
    if (!gone || want.inputs?.project !== project.id) return [];
    const others = items.filter((item) => item !== gone && inputs.itemsOf(item.loop)?.has(item.digest) !== false);
    return gainedItems(comparison, gone.loop)
      .filter((digest) => !fresh.get(`${gone.loop}\n${digest}`)?.has(kind))
      .map((digest) => ({ ...want, items: [...others, { ...gone, digest }] }));
  };
  for (const entry of record.entries.values()) {
    const successors = entry.wantedBy.flatMap((want) => successorsOf(want, entry.kind));
    if (successors.length === 0) continue;
    entry.wantedBy = [
      ...new Map([...entry.wantedBy, ...successors].map((want) => [JSON.stringify(want), want])).values(),
    ];
  }
}

/** The files whose every object this run has seen, so that nothing can hide in them. */
function settledFiles({ project, run, inputs }: Comparison): Set<string> {
  const settled = new Set<string>();
  for (const { key, file, isInclude, traits } of run.tasks.values()) {
    settled.add(relative(project.root, file));
    if (isInclude || traits.opaque || traits.creates === 'nothing' || run.whyNotInFull(key) || inputs.runTimeOf(key))
      continue;
    for (const source of inputs.files.sources(inputs.reads.tasks.get(key)?.files ?? [])) settled.add(source);
  }
  return settled;
}

function fileDigests({ run, inputs }: Comparison, task: SeenTask, earlier: StoredTask | undefined): [string, string][] {
  if (!canCreate(task.reach) || task.traits.creates === 'release') return [];
  // A task that did not run would still read what it read before.
  const before = run.whyNotInFull(task.key) ? Object.keys(earlier?.files ?? {}) : [];
  const sources = new Set([...before, ...inputs.files.sources(inputs.reads.tasks.get(task.key)?.files ?? [])]);
  return [...sources].sort().flatMap((source): [string, string][] => {
    const digest = inputs.files.digest(source);
    return digest === undefined ? [] : [[source, digest]];
  });
}

/** Brings the project's tasks up to date, and starts a new revision if any was edited. */
export function recordEdits(comparison: Comparison): void {
  const { record, project, run, inputs } = comparison;
  const { stored } = project;
  followRenames(record, project.id, stored, run);
  const fresh = freshItems(comparison);
  followEditedItems(comparison, fresh);
  const settled = settledFiles(comparison);
  const next = stored.revision + 1;
  const tasks = new Map([...stored.tasks].filter(([key]) => !run.isGone(key)));
  for (const task of run.tasks.values()) {
    if (!canCreate(task.reach) && task.traits.sets === 'nothing') {
      tasks.delete(task.key);
      continue;
    }
    const { key, fingerprint, loop } = task;
    const earlier = stored.tasks.get(key);
    const files = fileDigests(comparison, task, earlier);
    const items = loop !== undefined && canCreate(task.reach) ? inputs.itemsOf(key) : undefined;
    // A loop that only lost items, or gained some that made new objects, has taken nothing over.
    const loopGrew =
      items && earlier?.items
        ? gainedItems(comparison, key).some((digest) => !fresh.has(`${key}\n${digest}`))
        : loop !== earlier?.loop;
    const isEdited =
      earlier?.fingerprint !== fingerprint ||
      loopGrew ||
      files.some(([source, digest]) => earlier.files?.[source] !== digest && !settled.has(source));
    const isChanged =
      isEdited || loop !== earlier.loop || files.some(([source, digest]) => earlier.files?.[source] !== digest);
    if (isChanged) stored.revision = next;
    tasks.set(key, {
      fingerprint,
      edited: isEdited ? next : earlier.edited,
      changed: isChanged ? next : earlier.changed,
      isInclude: task.isInclude || undefined,
      loop,
      items: items ? [...items].sort() : loop === undefined ? undefined : earlier?.items,
      files: files.length > 0 ? Object.fromEntries(files) : undefined,
    });
  }
  stored.tasks = new Map([...tasks].sort(([a], [b]) => (a < b ? -1 : 1)));
}
