/** Lists all that a play may run, each step with what it inherits. */
import { dirname, join } from 'node:path';
import { loadInclude } from '../../loader/includes.ts';
import type { IncludeAction, Keywords, Problem, Step, Task } from '../../loader/playbook.ts';
import { formatPosition } from '../../module_utils/errors.ts';
import type { Dict } from '../../module_utils/values.ts';
import { needsRendering } from '../../templating/source.ts';
import { type Lint, lenient, type Placed, report, type Scope } from './context.ts';
import { filesBelow } from './files.ts';
import { possibleRoles } from './templated-roles.ts';

export interface PlayContents {
  readonly scope: Scope;
  readonly steps: Placed[];
  /** What the loader found in files that only a templated include can reach. */
  readonly problems: Problem[];
  /** The play includes a role whose name is a template, so some of its handlers cannot be known. */
  hasUnknownRole: boolean;
}

interface Walk extends PlayContents {
  readonly followed: Set<string>;
  readonly templatedIncludes: [Task, IncludeAction, Scope][];
}

function enter(step: Step, outer: Scope): Scope {
  const rolePath = step.kind === 'role' ? step.path : outer.rolePath;
  const folders = [rolePath, dirname(step.position.file), ...outer.searchPath];
  return {
    ...outer,
    rolePath,
    searchPath: [...new Set(folders.filter((folder) => folder !== undefined))],
    keywords: [...outer.keywords, step.keywords],
    recovers: outer.recovers === true || (step.kind === 'task' && step.failedWhen.length > 0),
  };
}

/** The run may never choose one of them, so what is wrong there is only a warning. */
async function visitPossibleRoles(task: Task, action: IncludeAction, scope: Scope, walk: Walk): Promise<void> {
  let isFollowed = false;
  for (const options of possibleRoles(action)) {
    const { steps, problems } = await loadInclude(task, action, options);
    // A role that lacks the file which the include names is not the one that is meant.
    if (problems.some(({ position }) => position === task.position)) continue;
    isFollowed = true;
    walk.problems.push(...problems.map((problem): Problem => ({ ...problem, severity: 'warning' })));
    await visit(steps, scope, walk);
  }
  const message = 'This include was not checked: lint found no role or file that its template could name';
  if (!isFollowed) report(scope, 'unchecked-include', message, task.position);
}

async function visitInclude(task: Task, action: IncludeAction, outer: Scope, walk: Walk): Promise<void> {
  // An include may lead back to itself.
  const key = `${formatPosition(task.position)} ${outer.rolePath}`;
  if (walk.followed.has(key)) return;
  walk.followed.add(key);
  const scope = action.apply ? { ...outer, keywords: [...outer.keywords, action.apply] } : outer;
  const { apply: _apply, ...options } = action.args.values;
  if (action.args.templates.length === 0 && !Object.values(options).some(needsRendering)) {
    await visit((await loadInclude(task, action, options as Dict)).steps, scope, walk);
  } else if (action.type === 'include_role') {
    walk.hasUnknownRole = true;
    await visitPossibleRoles(task, action, lenient(scope), walk);
  } else {
    walk.templatedIncludes.push([task, action, scope]);
  }
}

async function visit(steps: readonly Step[], outer: Scope, walk: Walk): Promise<void> {
  for (const step of steps) {
    const scope = enter(step, outer);
    walk.steps.push({ step, scope });
    if (step.kind === 'block') {
      await visit(step.block, step.rescue.length > 0 ? { ...scope, recovers: true } : scope, walk);
      await visit([...step.rescue, ...step.always], scope, walk);
    } else if (step.kind === 'role') await visit([...step.dependencies, ...step.tasks, ...step.handlers], scope, walk);
    else if ('site' in step.action) await visitInclude(step, step.action, scope, walk);
  }
}

/** In a role, `include_tasks: "{{ action }}.yml"` may mean any of the role's task files that nothing else reaches. */
async function visitUnreachedFiles(walk: Walk): Promise<void> {
  const reached = new Set<string>();
  for (const [task, action, scope] of walk.templatedIncludes) {
    for (const file of scope.rolePath ? filesBelow(join(scope.rolePath, 'tasks'), /\.ya?ml$/) : []) {
      if (reached.has(file) || walk.steps.some(({ step }) => step.position.file === file)) continue;
      reached.add(file);
      const { steps, problems } = await loadInclude(task, action, { file });
      walk.problems.push(...problems.map((problem): Problem => ({ ...problem, severity: 'warning' })));
      await visit(steps, lenient(scope), walk);
    }
  }
}

export async function contentsOf(
  steps: readonly Step[],
  playFolder: string,
  keywords: readonly Keywords[],
  lint: Lint,
): Promise<PlayContents> {
  const scope: Scope = { lint, playFolder, searchPath: [playFolder], keywords, severity: 'error' };
  const walk: Walk = {
    scope,
    steps: [],
    problems: [],
    hasUnknownRole: false,
    followed: new Set(),
    templatedIncludes: [],
  };
  await visit(steps, scope, walk);
  await visitUnreachedFiles(walk);
  return walk;
}
