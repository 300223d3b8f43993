/** `id` and `depends_on`: which tasks of a list may run side by side. */
import { didYouMean } from '../module_utils/suggest.ts';
import type { Step, Task } from './playbook.ts';
import { report, type Site } from './site.ts';

export function runsInParallel(step: Step | undefined): step is Task {
  if (step?.kind !== 'task' || step.dependsOn === undefined) return false;
  return step.action.type === 'module' && !step.action.module.traits.barrier;
}

/** For each task of a group between two barriers, the tasks of the group that end before it starts. */
export function ancestorsWithin(group: readonly Task[]): Map<Task, ReadonlySet<Task>> {
  const ancestors = new Map<Task, ReadonlySet<Task>>();
  const byId = new Map<string, Task>();
  for (const task of group) {
    const parents = (task.dependsOn ?? []).flatMap((id) => byId.get(id) ?? []);
    ancestors.set(task, new Set(parents.flatMap((parent) => [parent, ...(ancestors.get(parent) ?? [])])));
    if (task.id !== undefined) byId.set(task.id, task);
  }
  return ancestors;
}

/** The tasks from `start` up to the next barrier. */
export function groupAt(steps: readonly Step[], start: number): Task[] {
  const group: Task[] = [];
  for (let step = steps[start]; runsInParallel(step); step = steps[start + group.length]) group.push(step);
  return group;
}

function checkWriters(group: readonly Task[], site: Site): void {
  const writers = new Map<string, Task>();
  for (const [task, ancestors] of ancestorsWithin(group)) {
    if (task.register === undefined) continue;
    const earlier = writers.get(task.register);
    if (earlier && !ancestors.has(earlier)) {
      const message = `'${task.register}' is also registered at line ${earlier.position.line}, which may run at the same time`;
      report(site, 'invalid-dependency', message, task.position, 'Use another name, or depend on that task.');
    }
    writers.set(task.register, task);
  }
}

export function checkDependencies(steps: readonly Step[], site: Site): void {
  const ids = new Set<string>();
  for (const [index, step] of steps.entries()) {
    if (step.kind !== 'task') continue;
    if (site.inHandlers && step.dependsOn) {
      report(site, 'invalid-dependency', 'Handlers run in order, and cannot have depends_on', step.position);
    }
    for (const id of step.dependsOn?.filter((each) => !ids.has(each)) ?? []) {
      const message = `depends_on names '${id}', which is not the id of an earlier task in the same list`;
      report(site, 'invalid-dependency', message, step.position, didYouMean(id, ids));
    }
    if (step.id !== undefined) {
      if (ids.has(step.id)) report(site, 'invalid-dependency', `The id '${step.id}' is used twice`, step.position);
      ids.add(step.id);
    }
    if (runsInParallel(step) && !runsInParallel(steps[index - 1])) checkWriters(groupAt(steps, index), site);
  }
}
