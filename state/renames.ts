/** Follows tasks that were renamed or moved, and are otherwise as they were. */
import type { StateRecord, StoredProject, Want } from './record.ts';
import { isInside, type RunRecord, type SeenTask } from './run-record.ts';

function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

/** By earlier key, the present one. Only what the fingerprints leave in no doubt is followed. */
function findRenames({ tasks }: StoredProject, run: RunRecord): Map<string, string> {
  const left = [...tasks].filter(([key, { fingerprint }]) =>
    run.tasks.has(key) ? run.tasks.get(key)?.fingerprint !== fingerprint : run.isGone(key),
  );
  const arrived = [...run.tasks.values()].filter(({ key, fingerprint }) => tasks.get(key)?.fingerprint !== fingerprint);
  const arrivedAlike = groupBy(arrived, ({ fingerprint }) => fingerprint);
  const renames = new Map<string, string>();
  for (const [fingerprint, earlier] of groupBy(left, ([, task]) => task.fingerprint)) {
    const present = arrivedAlike.get(fingerprint) ?? [];
    // Tasks that differ only in their loops are told apart by those.
    const sameLoops = earlier.every(([, { loop }], index) => loop === present[index]?.loop);
    const namesNothing = ({ traits, isInclude }: SeenTask): boolean => traits.creates === 'nothing' && !isInclude;
    const distinct = present.every(namesNothing) || new Set(present.map(({ loop }) => loop)).size === present.length;
    if (present.length !== earlier.length || (present.length > 1 && !(sameLoops && distinct))) continue;
    for (const [index, [key]] of earlier.entries()) renames.set(key, present[index]?.key ?? key);
  }
  // The tasks of an include go with it, however much they look like those of another.
  const includes = [...renames.keys()].filter((key) => tasks.get(key)?.isInclude);
  const followsInclude = (key: string): boolean => includes.some((include) => isInside(key, include));
  for (const key of renames.keys()) if (followsInclude(key)) renames.delete(key);
  // Unnamed tasks are keyed by position, so one may have moved into the key of another that was removed.
  for (const key of new Set(renames.values())) {
    if (tasks.has(key) && !renames.has(key) && !followsInclude(key)) renames.set(key, `${key} (removed)`);
  }
  return renames;
}

/** Rewrites the project's task keys throughout the record. */
export function followRenames(record: StateRecord, id: string, project: StoredProject, run: RunRecord): void {
  const renames = findRenames(project, run);
  if (renames.size === 0) return;
  const includes = [...renames]
    .filter(([key]) => project.tasks.get(key)?.isInclude)
    .sort(([a], [b]) => b.length - a.length);
  const rename = (key: string): string => {
    const [earlier = '', present = ''] = includes.find(([outer]) => isInside(key, outer)) ?? [];
    return renames.get(key) ?? present + key.slice(earlier.length);
  };
  const renamed = ({ task, items, inputs }: Want): Want => ({
    task: rename(task),
    items: items?.map((item) => ({ ...item, loop: rename(item.loop), setBy: item.setBy?.map(rename) })),
    inputs: inputs && { ...inputs, setBy: inputs.setBy?.map(rename) },
  });
  project.tasks = new Map([...project.tasks].map(([key, task]) => [rename(key), task]));
  for (const entry of record.entries.values()) {
    entry.wantedBy = entry.wantedBy.map((want) => (want.inputs?.project === id ? renamed(want) : want));
  }
}
