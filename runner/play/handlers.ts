/** Keeps a play's handlers, and who has notified them. */
import type { Step } from '../../loader/playbook.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import { didYouMean } from '../../module_utils/suggest.ts';
import { type Frame, withKeywords } from './frame.ts';
import { keywordValue } from '../task/keyword-values.ts';
import type { Batch, Handler, TaskRun } from '../model.ts';
import { renderName, withRolePrefix } from '../task/names.ts';
import { warn } from '../task/outcome.ts';
import { Scope } from '../vars/scope.ts';
import { tasksWithFrames } from './static-tasks.ts';

function groupOf(steps: readonly Step[], index: number): Step {
  const isBlock = (step: Step): boolean => step.kind === 'block' && step.imported === undefined;
  const lastBlock = steps.findLastIndex((step, at) => at <= index && isBlock(step));
  return steps[Math.min(lastBlock + 1, index)] as Step;
}

/** A role that is used again replaces its handlers, which keep their place and their notifications. */
export function addHandlers(batch: Batch, steps: readonly Step[], outer: Frame): void {
  const handlers = steps.flatMap((step, index) => {
    const group = groupOf(steps, index);
    return tasksWithFrames([step], { ...outer, inHandler: true }).map((handler) => ({ ...handler, group }));
  });
  for (const { task, frame, group } of handlers) {
    const { file, line, column } = task.position;
    const index = batch.handlers.findIndex(
      ({ task: { position } }) => position.line === line && position.column === column && position.file === file,
    );
    const notified = batch.handlers[index]?.notified ?? new Map();
    batch.handlers[index === -1 ? batch.handlers.length : index] = { task, frame, group, notified };
  }
}

async function namesOf(handler: Handler, { batch, host }: TaskRun): Promise<{ own: string[]; topics: string[] }> {
  const { task, frame } = handler;
  const scope = new Scope(batch, { host, frame: withKeywords(frame, task.keywords), task });
  const name = task.name === undefined ? undefined : await renderName(task.name, scope, task);
  const topics = [...task.listen];
  const shortRole = frame.roles[0]?.role.name.split('.').at(-1);
  return { own: name === undefined ? [] : [name, withRolePrefix(name, frame), `${shortRole} : ${name}`], topics };
}

/** Ansible looks for a name in the last group first, but within a group from the top. */
function inSearchOrder(handlers: readonly Handler[]): Handler[] {
  const groups = new Map<Step, Handler[]>();
  for (const handler of handlers) groups.set(handler.group, [...(groups.get(handler.group) ?? []), handler]);
  return [...groups.values()].reverse().flat();
}

/** Of handlers with one name, the first found is meant. All that listen to a topic are. */
export async function notifyHandlers(taskRun: TaskRun): Promise<void> {
  const { frame, scope, batch, host, ref } = taskRun;
  const field = frame.keywords.notify;
  const wanted = [(await keywordValue('raw', field, scope)) ?? []].flat(2).map(pythonStr);
  const named = await Promise.all(
    inSearchOrder(batch.handlers).map(async (handler) => ({ handler, ...(await namesOf(handler, taskRun)) })),
  );
  for (const name of wanted) {
    const listeners = named.filter(({ topics }) => topics.includes(name));
    const found = [
      named.find(({ own }) => own.includes(name)),
      ...listeners.filter(
        (each, index) => !listeners.slice(0, index).some(({ own }) => own[0] && own[0] === each.own[0]),
      ),
    ].filter((each) => each !== undefined);
    if (found.length === 0) {
      const message = `The requested handler '${name}' was not found in either the main handlers list nor in the listening handlers list`;
      if (batch.run.options.language?.ERROR_ON_MISSING_HANDLER === false) {
        warn(batch.run, message, taskRun);
        continue;
      }
      throw new RunbookError(message, {
        position: field?.position,
        hint: didYouMean(
          name,
          named.flatMap(({ own, topics }) => [...own, ...topics]),
        ),
      });
    }
    for (const { handler } of found)
      handler.notified.set(host, (handler.notified.get(host) ?? new Set<string>()).add(ref.name));
  }
}
