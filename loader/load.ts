import { formatPosition } from '../module_utils/errors.ts';
import { fileStamp } from '../module_utils/files.ts';
import { compactJson } from '../module_utils/json.ts';
import { type Dict, dictGet } from '../module_utils/values.ts';
import { needsRendering, type SourceDict, type WrittenTexts } from '../templating/source.ts';
import { startOf } from './data.ts';
import { loadInclude } from './includes.ts';
import type { Playbook, Problem, ProblemCode, Step } from './playbook.ts';
import { findPlaybook, readPlaybook } from './plays.ts';
import { type Loading, type LoadOptions, rootSite, type Site } from './site.ts';
import { checkPlugins } from './support.ts';
import { stepsOf, walkTasks } from './walk.ts';

export type { LoadOptions } from './site.ts';

export interface Project {
  readonly options: LoadOptions;
  readonly loading: Loading;
  readonly playbooks: readonly Playbook[];
  /** The plain strings of its files. No run adds to them. */
  readonly written: WrittenTexts;
  /** What the dynamic includes with fixed names hold. */
  readonly included: readonly (readonly Step[])[];
  /** All of them, by file and line. A project with an error must not be run. */
  readonly problems: readonly Problem[];
}

/** What an include names may be made, or be given its variables, by the time that it runs. */
const MAY_PASS: readonly ProblemCode[] = ['file-not-found', 'role-not-found', 'early-variable'];

async function followIncludes(start: readonly Step[], { problems, written }: Site): Promise<(readonly Step[])[]> {
  const lists = new Set([start]);
  const followed = new Set<string>();
  for (const list of lists) {
    for (const task of walkTasks(list)) {
      const { action } = task;
      if (action.type !== 'include_tasks' && action.type !== 'include_role') continue;
      const { apply: _apply, ...options } = action.args.values;
      if (action.args.templates.length > 0 || Object.values(options).some(needsRendering)) continue;
      const key = compactJson([task.position, action.site.playFolder, action.site.role?.path]);
      if (followed.has(key)) continue;
      followed.add(key);
      const included = await loadInclude(task, action, options as Dict);
      lists.add(included.steps);
      written.include(included.written);
      for (const problem of included.problems) {
        if (task.loop && problem.code === 'early-variable') continue;
        const severity = MAY_PASS.includes(problem.code) ? 'warning' : problem.severity;
        problems.push({ ...problem, severity, neededBy: problem.neededBy ?? [task.position] });
      }
    }
  }
  return [...lists].slice(1);
}

function inOrder(problems: readonly Problem[]): Problem[] {
  const files = [...new Set(problems.map(({ position }) => position.file))];
  const distinct = new Map<string, Problem>();
  for (const problem of problems) {
    const key = `${formatPosition(problem.position)} ${problem.message}`;
    const same = distinct.get(key);
    const neededBy = same ? same.neededBy && problem.neededBy?.concat(same.neededBy) : problem.neededBy;
    distinct.set(key, { ...(same?.severity === 'error' ? same : problem), neededBy });
  }
  return [...distinct.values()].sort(
    ({ position: a }, { position: b }) => files.indexOf(a.file) - files.indexOf(b.file) || a.line - b.line,
  );
}

/** Reads playbooks with all that they import or include by a fixed name. Faults are collected, never thrown. */
export async function loadPlaybooks(
  files: readonly string[],
  options: LoadOptions,
  read: typeof readPlaybook = readPlaybook,
): Promise<Project> {
  const site = rootSite(options);
  const playbooks: Playbook[] = [];
  for (const name of files) {
    const file = findPlaybook(name, site);
    playbooks.push({ file, plays: await read(file, site, startOf(file)) });
  }
  const plays = playbooks.flatMap((playbook) => playbook.plays);
  const included = await followIncludes(plays.flatMap(stepsOf), site);
  const problems = inOrder([...site.problems, ...(await checkPlugins(plays, included, site.loading))]);
  return { options, loading: site.loading, playbooks, written: site.written, included, problems };
}

/** Whether loading it again, with these `-e` values, would give the same project. */
export function isCurrent({ loading, options, problems }: Project, extraVars: SourceDict): boolean {
  const isSame = (name: string): boolean => {
    const [then, now] = [dictGet(options.extraVars ?? {}, name), dictGet(extraVars, name)];
    if (then === undefined || now === undefined) return then === now;
    return !needsRendering(then) && !needsRendering(now) && compactJson(then) === compactJson(now);
  };
  return (
    // What was missing may be there now.
    !problems.some(({ severity, neededBy }) => severity === 'error' && !neededBy) &&
    [...loading.earlyNames].every(isSame) &&
    [...loading.files].every(([file, { stamp }]) => stamp === fileStamp(file))
  );
}
