/** Finds, before anything has changed, what would stop the run for certain. */
import { executorFor } from '../../executors/choose.ts';
import { Refusal, type Target } from '../../executors/executor.ts';
import { type Play, type Task, traitsOf } from '../../loader/playbook.ts';
import { stepsOf, walkTasks } from '../../loader/walk.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import type { ModuleEntry } from '../../module_utils/module.ts';
import { runProcess } from '../../module_utils/process.ts';
import { selectHosts, createBatch } from '../play/batch.ts';
import { targetOf } from '../task/connection.ts';
import { playFrame, withKeywords } from '../play/frame.ts';
import type { Run } from '../model.ts';
import { matchesName } from '../task/names.ts';
import { gatheringTask } from '../play/facts.ts';
import { Scope } from '../vars/scope.ts';
import { type FramedTask, tasksOfPlay } from '../play/static-tasks.ts';
import { isSelected } from '../play/tags.ts';
import { refreshVarsFiles } from '../vars/vars-files.ts';

async function requireLocalUser({ connection, access, position }: Target, { context }: Run): Promise<void> {
  if (connection !== 'local' || !access?.become) return;
  const { user } = access.become;
  const found = await runProcess('id', ['-u', '--', user], { env: context.env }).catch(() => undefined);
  if (!found || found.code === 0) return;
  throw new Refusal(`There is no user '${user}' to become`, { position: access.become.position ?? position });
}

/** What depends on a condition, or on a variable that is not set yet, is left for the task itself to find. */
async function findRefusals(
  run: Run,
  play: Play,
  isReached: (task: FramedTask) => boolean,
  mayMakeUsers: (before: Task) => boolean,
  refusals: Map<string, Refusal>,
): Promise<void> {
  const playHosts = await selectHosts(run, play);
  const { batch } = createBatch(run, play, playHosts, playHosts.hosts);
  const gathering = await gatheringTask(play, playHosts.scope);
  const tasks = [...(gathering ? [{ task: gathering, frame: playFrame(play.keywords) }] : []), ...tasksOfPlay(play)];
  for (const host of playHosts.hosts) await refreshVarsFiles(batch, host);
  // Tasks that differ in none of these get the same answer.
  const checked = new Map<unknown, Set<ModuleEntry>>();
  for (const { task, frame: outer } of tasks) {
    if (!isReached({ task, frame: outer })) continue;
    const { action, keywords } = task;
    // A host may be meant to leave the play, or be made local, before it gets any further.
    if (action.type === 'meta' && action.meta.startsWith('end_')) return;
    if (action.type === 'module' && 'ansible_connection' in action.args.values) return;
    if (action.type !== 'module' || action.module.traits.runsOn === 'play') continue;
    const frame = withKeywords(outer, keywords);
    if (frame.when.length > 0 || frame.keywords.ignore_unreachable || !isSelected(frame.tags, run.options)) continue;
    if (!(keywords.delegate_to ?? keywords.connection ?? keywords.become ?? keywords.become_user ?? keywords.vars)) {
      if (checked.get(outer)?.has(action.module)) continue;
      checked.set(outer, (checked.get(outer) ?? new Set<ModuleEntry>()).add(action.module));
    }
    for (const host of frame.keywords.run_once ? playHosts.hosts.slice(0, 1) : playHosts.hosts) {
      try {
        const target = await targetOf(batch, host, task, frame, new Scope(batch, { host, frame, task }));
        executorFor(target, action.module, run.options.worker);
        if (!mayMakeUsers(task)) await requireLocalUser(target, run);
      } catch (error) {
        if (!(error instanceof RunbookError)) throw error;
        // One missing Ansible is said once, however many hosts and modules need it.
        if (error instanceof Refusal && !refusals.has(error.hint ?? error.message))
          refusals.set(error.hint ?? error.message, error);
      }
    }
  }
}

export async function preflight(run: Run, plays: readonly Play[]): Promise<RunbookError[]> {
  const { startAtTask, limit, inventory } = run.options;
  if (limit !== undefined && inventory.select(['all', 'localhost'], limit).length === 0) {
    return [new RunbookError(`--limit ${limit} leaves no hosts to target`)];
  }
  const isStart = ({ task, frame }: FramedTask): boolean => matchesName(startAtTask ?? '', task, frame);
  if (startAtTask !== undefined && !plays.flatMap(tasksOfPlay).some(isStart)) {
    const hint = '--list-tasks shows the names. A task inside a dynamic include cannot be started at.';
    return [new RunbookError(`No matching task '${startAtTask}' found`, { hint })];
  }
  let started = startAtTask === undefined;
  const isReached = (task: FramedTask): boolean => (started ||= isStart(task));
  const refusals = new Map<string, Refusal>();
  // Once tasks change the inventory, the hosts of later plays cannot be foreseen.
  const tasks = walkTasks([...plays.flatMap(stepsOf), ...run.project.included.flat()]);
  const changesHosts = tasks.some((task) => traitsOf(task).sets === 'inventory');
  // A program or a Python module anywhere else in the project may run first, and add the user.
  const mayMakeUsers = (before: Task): boolean => tasks.some((task) => task !== before && traitsOf(task).opaque);
  for (const play of changesHosts ? plays.slice(0, 1) : plays) {
    await findRefusals(run, play, isReached, mayMakeUsers, refusals).catch((error: unknown) => {
      if (!(error instanceof RunbookError)) throw error;
    });
  }
  return [...refusals.values()];
}
