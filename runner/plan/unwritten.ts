/** The files that a plan only pretended to write, so that a task which reads one is neither failed nor trusted. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { traitsOf } from '../../loader/playbook.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import { expandPath } from '../../module_utils/files.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import type { Dict } from '../../module_utils/values.ts';
import { render } from '../../templating/index.ts';
import type { TaskRun } from '../model.ts';
import { type Outcome, unknown } from '../task/outcome.ts';

/** The words of a command or a message that could be a path. */
function pathsIn(text: string): string[] {
  return text
    .split(/[\s'"=<>(),:;]+/)
    .map((word) => word.replace(/\.$/, ''))
    .filter((word) => /\w[./]|\/\w/.test(word));
}

function locate({ batch: { context } }: TaskRun, path: string): string {
  return resolve(context.cwd, expandPath(path, context.env));
}

/** Call for a task of a plan that would have changed something. */
export async function noteUnwritten(taskRun: TaskRun): Promise<void> {
  const { task, scope, batch } = taskRun;
  if (task.action.type !== 'module') return;
  const { values } = task.action.args;
  const option = async (name: string): Promise<string> => {
    const value = await render(values[name] ?? '', scope.environment()).catch(() => '');
    return typeof value === 'string' ? value : '';
  };
  if ((await option('state')) === 'absent') return;
  const outputs = (await Promise.all(task.action.module.traits.writes.map(option)))
    .filter(Boolean)
    .map((path) => locate(taskRun, path));
  // A command may make any path that it names, but one that is already there is more likely its input.
  const named = pathsIn(await option('cmd')).map((path) => locate(taskRun, path));
  for (const path of [...outputs, ...named.filter((each) => !existsSync(each))]) batch.run.unwritten.add(path);
}

/** The missing file that a failure names, if an earlier task would have written it or its folder. */
export function missedFile(taskRun: TaskRun, { result, error }: Outcome): string | undefined {
  const text = `${pythonStr(result.msg ?? '')} ${(error instanceof RunbookError && error.hint) || ''}`;
  const unwritten = [...taskRun.batch.run.unwritten];
  // A path with a space in it is no single word.
  const paths = [...pathsIn(text), ...unwritten.filter((path) => path.includes(' ') && text.includes(path))];
  return paths
    .map((path) => locate(taskRun, path))
    .find((path) => !existsSync(path) && unwritten.some((made) => `${path}/`.startsWith(`${made}/`)));
}

/** The input of a task that an earlier one would have rewritten, so that a preview would be of its old text. */
export function staleFile(taskRun: TaskRun, args: Dict): string | undefined {
  return traitsOf(taskRun.task)
    .reads.flatMap((name) => args[name])
    .filter((path) => typeof path === 'string')
    .map((path) => locate(taskRun, path))
    .find((path) => taskRun.batch.run.unwritten.has(path));
}

export function needsFile(path: string): Outcome {
  return unknown(`it needs ${path}, which a plan does not write`);
}
