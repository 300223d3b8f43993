/** The files that a plan only pretended to write, so that a task which reads one is neither failed nor trusted. */
import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { traitsOf } from '../../loader/playbook.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import { expandPath } from '../../module_utils/files.ts';
import { PLAN } from '../../module_utils/plan.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import type { Dict } from '../../module_utils/values.ts';
import { render } from '../../templating/index.ts';
import type { TaskRun } from '../model.ts';
import { type Outcome, unknown } from '../task/outcome.ts';
import type { Scope } from '../vars/scope.ts';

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
  const { files, drafts } = batch.context.shared(PLAN);
  for (const path of outputs) files.delete(path);
  for (const [path, content] of drafts) {
    files.set(path, content);
    batch.run.unwritten.add(path);
  }
  drafts.clear();
}

/** Stops a template that is about to read a file as it is, when by now it would be otherwise. */
export function refuseUnwritten({ batch, reads }: Scope, path: string): void {
  const { unwritten } = batch.run;
  // A pattern may match a new file.
  const folder = /[*?[]/.test(basename(path)) ? dirname(path) : undefined;
  const affected = unwritten.has(path) ? path : folder && [...unwritten].find((each) => dirname(each) === folder);
  if (!affected) return;
  reads.unwrittenFile = affected;
  throw new RunbookError(`${affected} is written only in a real run`);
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
  const { reads, creates } = traitsOf(taskRun.task);
  const { run, context } = taskRun.batch;
  // Manifests are read from the content that the plan has.
  const isServed = (path: string): boolean => creates === 'manifests' && context.shared(PLAN).files.has(path);
  return reads
    .flatMap((name) => args[name])
    .filter((path) => typeof path === 'string')
    .map((path) => locate(taskRun, path))
    .find((path) => run.unwritten.has(path) && !isServed(path));
}

export function needsFile(path: string): Outcome {
  return unknown(`it needs ${path}, which a plan does not write`);
}
