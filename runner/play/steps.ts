/** Walks tasks, blocks, roles, includes and handlers, with the hosts in step. */
import { asWritten } from '../../loader/data.ts';
import { groupAt } from '../../loader/dependencies.ts';
import type { Block, Role, Step, Task } from '../../loader/playbook.ts';
import { compactJson } from '../../module_utils/json.ts';
import { runInParallel } from './parallel.ts';
import { type Frame, withKeywords, withRole } from './frame.ts';
import { groupInclusions, includeFrame } from './includes.ts';
import { runMeta } from './meta.ts';
import { type Batch, type Host, isActive } from '../model.ts';
import { matchesName } from '../task/names.ts';
import { confirmTask } from './prompts.ts';
import { registerRoles } from './roles.ts';
import { isSelected } from './tags.ts';
import { runTask } from '../task/task.ts';

type Hosts = readonly Host[];

async function runAction(
  batch: Batch,
  task: Task,
  frame: Frame,
  hosts: Hosts,
  triggers?: Map<Host, Set<string>>,
): Promise<void> {
  const active = hosts.filter((host) => isActive(batch, frame, host));
  const { action } = task;
  if (active.length === 0) return;
  if (action.type === 'meta') {
    const applied = await runMeta(batch, task, action.meta, frame, active);
    if (action.meta === 'flush_handlers') await runHandlers(batch, applied, frame.rescuable);
    return;
  }
  const taskRuns = await runTask(batch, task, frame, active, triggers);
  for (const { inclusion, hosts: includers } of groupInclusions(taskRuns)) {
    const inside = includeFrame(batch, frame, task, inclusion);
    registerRoles(batch, inclusion.steps, inside);
    await runSteps(batch, inclusion.steps, inside, includers);
  }
}

async function runIfChosen(batch: Batch, task: Task, frame: Frame, hosts: Hosts): Promise<void> {
  const { run } = batch;
  if (!frame.inHandler) {
    if (run.startAt !== undefined && !matchesName(run.startAt, task, frame)) return;
    run.startAt = undefined;
    if (!isSelected([...frame.tags, ...task.keywords.tags], run.options)) return;
    if (run.stepping && task.action.type !== 'meta' && !(await confirmTask(run, task, frame))) return;
  }
  await runAction(batch, task, frame, hosts);
}

/** Runs `work` with failed hosts taking part, and leaves them failed. */
export async function despiteFailure(hosts: Hosts, work: () => Promise<void>): Promise<void> {
  const failed = hosts.filter((host) => host.failed);
  for (const host of failed) host.failed = false;
  await work();
  for (const host of failed) host.failed = true;
}

async function runBlock(
  batch: Batch,
  { block, rescue, always, keywords }: Block,
  outer: Frame,
  hosts: Hosts,
): Promise<void> {
  const frame = withKeywords(outer, keywords);
  await runSteps(batch, block, rescue.length > 0 ? { ...frame, rescuable: true } : frame, hosts);
  const rescued = rescue.length > 0 && !batch.context.signal.aborted ? hosts.filter(({ failed }) => failed) : [];
  for (const host of rescued) host.failed = false;
  await runSteps(batch, rescue, frame, rescued);
  await despiteFailure(hosts, () => runSteps(batch, always, frame, hosts));
}

/** An include that gives a role other variables is no duplicate. */
function identityOf(role: Role, { params }: Frame): string {
  const given = role.usedBy === 'include_role' ? params.filter((each) => Object.keys(each).length > 0) : [];
  if (given.length === 0) return role.identity;
  return role.identity + (role.allowDuplicates ? '+' : compactJson(asWritten(given)));
}

async function runRole(batch: Batch, role: Role, outer: Frame, hosts: Hosts): Promise<void> {
  const frame = withRole(outer, role);
  await runSteps(batch, role.dependencies, frame, hosts);
  const identity = identityOf(role, outer);
  const completed = batch.completedRoles.get(identity) ?? new Set();
  batch.completedRoles.set(identity, completed);
  await runSteps(batch, role.tasks, frame, role.allowDuplicates ? hosts : hosts.filter((host) => !completed.has(host)));
  for (const host of frame.roles[0]?.ran ?? []) if (!host.failed) completed.add(host);
}

export async function runSteps(batch: Batch, steps: readonly Step[], frame: Frame, hosts: Hosts): Promise<void> {
  let index = 0;
  for (let step = steps[0]; step; step = steps[index]) {
    const active = hosts.filter((host) => isActive(batch, frame, host));
    if (active.length === 0) return;
    // Until the task to start at is found, and while each is asked about, tasks are taken one by one.
    const group = batch.run.startAt === undefined && !batch.run.stepping ? groupAt(steps, index) : [];
    index += Math.max(1, group.length);
    if (group.length > 0)
      await runInParallel(batch, group, frame, (task, own) => runIfChosen(batch, task, own, active));
    else if (step.kind === 'task') await runIfChosen(batch, step, frame, active);
    else if (step.kind === 'block') await runBlock(batch, step, frame, active);
    else await runRole(batch, step, frame, active);
  }
}

/** Runs each notified handler, in the order that they are defined. */
export async function runHandlers(batch: Batch, hosts: Hosts, rescuable = false): Promise<void> {
  for (const { task, frame, notified } of batch.handlers) {
    const due = hosts.filter((host) => notified.has(host) && isActive(batch, frame, host));
    if (due.length === 0) continue;
    const triggers = new Map(notified);
    for (const host of due) notified.delete(host);
    await runAction(batch, task, { ...frame, rescuable }, due, triggers);
  }
}
