/** Finds out what a skipped task would have read and named, without reading anything but the project. */
import { traitsOf } from '../../loader/playbook.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import { type Dict, isDict, type Value } from '../../module_utils/values.ts';
import { type Environment, render } from '../../templating/index.ts';
import type { TaskRun } from '../model.ts';
import { Scope } from '../vars/scope.ts';
import type { TaskReads } from './inputs.ts';
import { SOURCE_LOOKUPS } from './read-tracker.ts';
import type { RunTracker } from './run-tracker.ts';

function harmlessEnvironment({ batch, host, frame, task, scope }: TaskRun, files: Set<string>): Environment {
  // A scope of its own, so that a plan does not take these reads for the task's.
  const own = new Scope(batch, { host, frame, task });
  for (const [name, value] of scope.local) own.local.set(name, value);
  const environment = own.environment();
  return {
    ...environment,
    context: { ...environment.context, warn: () => {} },
    plugins: undefined,
    external: undefined,
    onRead(kind, name) {
      if (kind === 'file') files.add(name);
      if (kind === 'lookup' && !SOURCE_LOOKUPS.has(name)) throw new RunbookError('The task is skipped');
    },
  };
}

function objectNames(value: Value | undefined): Value[] {
  if (Array.isArray(value)) return value.flatMap(objectNames);
  if (!isDict(value)) return [];
  return isDict(value.metadata) ? [value.metadata.name ?? null] : objectNames(value.items);
}

export async function inspectSkipped(taskRun: TaskRun, run: RunTracker, reads: TaskReads): Promise<void> {
  const { task, scope } = taskRun;
  if (!('args' in task.action)) return;
  const environment = harmlessEnvironment(taskRun, reads.files);
  const args: Dict = {};
  for (const [option, source] of Object.entries(task.action.args.values)) {
    // The task may be skipped for the very reason that this fails.
    args[option] = (await render(source, environment).catch(() => null)) ?? null;
  }
  run.namedFiles.addFor(task, args, scope.searchPath(), reads.files);
  if (traitsOf(task).creates === 'nothing' || args.state === 'absent' || args.state === 'patched') return;
  for (const name of [args.name, args.release_name, ...Object.values(args).flatMap(objectNames)]) {
    if (typeof name === 'string') reads.skippedNames.add(name);
  }
}
