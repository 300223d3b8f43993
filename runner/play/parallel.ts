/** Runs the tasks between two barriers, each as soon as those that it depends on have ended. */
import { ancestorsWithin } from '../../loader/dependencies.ts';
import type { Task } from '../../loader/playbook.ts';
import type { Frame } from './frame.ts';
import type { Batch } from '../model.ts';
import { writtenName } from '../task/names.ts';
import { warn } from '../task/outcome.ts';
import { allSettled } from '../slots.ts';
import { isSelected } from './tags.ts';

export async function runInParallel(
  { run }: Batch,
  group: readonly Task[],
  frame: Frame,
  runOne: (task: Task, frame: Frame) => Promise<void>,
): Promise<void> {
  const ancestorsOf = ancestorsWithin(group);
  const writers = group.filter(({ register }) => register !== undefined);
  const selected = (task: Task): boolean => isSelected([...frame.tags, ...task.keywords.tags], run.options);
  const claims = new Map<string, Task>();
  const ends = new Map<Task, Promise<void>>();
  for (const [task, ancestors] of ancestorsOf) {
    const parents = [...ancestors].filter(({ id }) => id !== undefined && task.dependsOn?.includes(id));
    for (const parent of selected(task) ? parents.filter((each) => !selected(each)) : []) {
      warn(run, `'${writtenName(task)}' depends on '${parent.id}', which the chosen tags leave out`);
    }
    const unordered = new Map(
      writers
        .filter((other) => other !== task && !ancestors.has(other) && !ancestorsOf.get(other)?.has(task))
        .map((other) => [other.register ?? '', other]),
    );
    const start = (): Promise<void> => runOne(task, { ...frame, parallel: { ancestors, unordered, claims } });
    ends.set(task, Promise.all(parents.flatMap((parent) => ends.get(parent) ?? [])).then(start));
  }
  await allSettled([...ends.values()]);
}
