/** `include_tasks` and `include_role`. */
import { loadInclude } from '../../loader/includes.ts';
import { tagNames } from '../../loader/inherited.ts';
import type { IncludeAction, Step, Task } from '../../loader/playbook.ts';
import { formatPosition, RunbookError } from '../../module_utils/errors.ts';
import { compactJson } from '../../module_utils/json.ts';
import { limits } from '../../module_utils/limits.ts';
import type { Dict } from '../../module_utils/values.ts';
import { render } from '../../templating/index.ts';
import { diagnosticAt } from '../../events/diagnostics.ts';
import { type Frame, withKeywords } from './frame.ts';
import type { Batch, Host, TaskRun } from '../model.ts';
import type { TaskPass } from '../tracking/ledger.ts';

/** What one host, for one item, asks to include. */
export interface Inclusion {
  readonly target: string;
  readonly options: Dict;
  readonly steps: readonly Step[];
  /** The loop's variables. */
  readonly variables: Dict;
  /** What the templates among the tags of `apply` gave. */
  readonly tags: readonly string[];
  /** Present when there is a ledger. */
  readonly pass?: TaskPass | undefined;
}

export async function resolveInclude(
  { task, frame, batch, scope, tracker }: TaskRun,
  action: IncludeAction,
  options: Dict,
  variables: Dict,
): Promise<Inclusion> {
  if (frame.includeDepth >= limits.includeDepth) {
    throw new RunbookError(`Includes are nested deeper than the limit of ${limits.includeDepth}`, {
      hint: 'A file that includes itself needs a `when` that turns false.',
    });
  }
  const known = {
    variables: [variables, task.keywords.vars ?? {}, ...frame.params],
    extraVars: batch.run.options.extraVars,
  };
  const { target, steps, written, problems: all } = await loadInclude(task, action, options, known);
  batch.run.written.include(written);
  // What spoils only one task is left for that task, which may be skipped.
  const problems = all.filter(({ neededBy }) => !neededBy);
  const [first, ...others] = problems.filter(({ severity }) => severity === 'error');
  if (first) {
    const more = others.map(({ message, position }) => `\n${formatPosition(position)}: ${message}`).join('');
    throw new RunbookError(first.message + more, first);
  }
  for (const { message, position, hint } of problems) {
    batch.run.options.emit({ type: 'diagnostic', diagnostic: diagnosticAt('warning', message, position, hint) });
  }
  const tags: string[] = [];
  for (const { value } of action.lateTags) tags.push(...tagNames(await render(value, scope.environment())));
  return { target, options, steps, variables, tags, pass: tracker?.pass };
}

/** Hosts that ask for the same thing go through it together, as long as that keeps each host's own order. */
export function groupInclusions(taskRuns: readonly TaskRun[]): { inclusion: Inclusion; hosts: Host[] }[] {
  const groups: { inclusion: Inclusion; hosts: Host[]; key: string }[] = [];
  for (const { host, includes } of taskRuns) {
    let next = 0;
    for (const inclusion of includes) {
      const key =
        taskRuns.length > 1
          ? compactJson([inclusion.target, inclusion.options, inclusion.variables, inclusion.tags])
          : '';
      while (next < groups.length && groups[next]?.key !== key) next++;
      const group = groups[next++];
      if (group) group.hosts.push(host);
      else groups.push({ inclusion, hosts: [host], key });
    }
  }
  return groups;
}

/** The include's own keywords are for the include alone. Its variables, no_log and `apply` go to its tasks. */
export function includeFrame(batch: Batch, outer: Frame, task: Task, inclusion: Inclusion): Frame {
  const { action, keywords } = task;
  const frame: Frame = {
    ...outer,
    keywords: keywords.no_log ? { ...outer.keywords, no_log: keywords.no_log } : outer.keywords,
    params: [inclusion.variables, ...(keywords.vars ? [keywords.vars] : []), ...outer.params],
    tags: [...outer.tags, ...inclusion.tags],
    includeDepth: outer.includeDepth + 1,
    includedBy: inclusion.pass,
    keys: batch.run.outline.ofInclude(batch.play, task, outer.keys.get(task), inclusion),
  };
  return 'apply' in action && action.apply ? withKeywords(frame, action.apply) : frame;
}
