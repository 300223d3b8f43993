import type { Play, Step, Task } from './playbook.ts';

function childrenOf(step: Step): (readonly Step[])[] {
  if (step.kind === 'block') return [step.block, step.rescue, step.always];
  return step.kind === 'role' ? [step.dependencies, step.tasks, step.handlers] : [];
}

/** Visits every task, block and role in the order written. `parents` are the steps around it, outermost first. */
export function walkSteps(
  steps: readonly Step[],
  visit: (step: Step, parents: readonly Step[]) => void,
  parents: readonly Step[] = [],
): void {
  for (const step of steps) {
    visit(step, parents);
    for (const children of childrenOf(step)) walkSteps(children, visit, [...parents, step]);
  }
}

/** Every task, in blocks, imports and roles too. Dynamic includes are not followed. */
export function walkTasks(steps: readonly Step[]): Task[] {
  const tasks: Task[] = [];
  walkSteps(steps, (step) => step.kind === 'task' && tasks.push(step));
  return tasks;
}

export function stepsOf(play: Play): Step[] {
  return [...play.preTasks, ...play.roles, ...play.tasks, ...play.postTasks, ...play.handlers];
}
