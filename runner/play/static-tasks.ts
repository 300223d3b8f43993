import type { Play, Step, Task } from '../../loader/playbook.ts';
import { type Frame, playFrame, withKeywords, withRole } from './frame.ts';

export interface FramedTask {
  readonly task: Task;
  /** Without the task's own keywords. */
  readonly frame: Frame;
}

/** The tasks that run when nothing fails, in order. Dynamic includes are not followed. */
export function tasksWithFrames(steps: readonly Step[], frame: Frame): FramedTask[] {
  return steps.flatMap((step) => {
    if (step.kind === 'task') return { task: step, frame };
    if (step.kind === 'role') return tasksWithFrames([...step.dependencies, ...step.tasks], withRole(frame, step));
    return tasksWithFrames([...step.block, ...step.always], withKeywords(frame, step.keywords));
  });
}

export function tasksOfPlay(play: Play): FramedTask[] {
  return tasksWithFrames([...play.preTasks, ...play.roles, ...play.tasks, ...play.postTasks], playFrame(play.keywords));
}
