import { lstatSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { listTree } from '../../../module_utils/builtin/paths.ts';
import { tempFolder } from '../../support/folders.ts';
import { playTasks } from '../../support/play.ts';

/** Plays each task whatever became of the one before, with `dir` naming a folder that holds `files`. */
export async function steps(tasks: object[], files: Parameters<typeof tempFolder>[0] | string = {}, options: any = {}) {
  const dir = typeof files === 'string' ? files : tempFolder(files);
  const named = tasks.map((task, index) => ({ name: `step ${index}`, ignore_errors: true, ...task }));
  const run = await playTasks(named, { ...options, extraVars: { dir, ...options.extraVars } });
  const outcomes = named.map(({ name }) => run.task(name));
  return {
    run,
    dir,
    statuses: outcomes.map(({ status }) => status),
    results: outcomes.map(({ result }) => result as any),
    read: (name: string) => readFileSync(join(dir, name), 'utf8'),
    mode: (name: string) => (lstatSync(join(dir, name)).mode & 0o7777).toString(8),
    tree: () => listTree(dir).map((path) => relative(dir, path)),
  };
}
