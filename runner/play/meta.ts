/** The `meta` task. */
import type { MetaAction } from '../../loader/keywords.ts';
import type { Task } from '../../loader/playbook.ts';
import { type Frame, withKeywords } from './frame.ts';
import { runItems } from '../task/items.ts';
import type { Batch, Host, Run } from '../model.ts';
import { reportEnd, statusOf } from '../task/outcome.ts';
import { count, startTask } from '../task/task.ts';

/** These are decided on the first host, for all. */
const FOR_THE_PLAY: readonly MetaAction[] = [
  'end_play',
  'end_batch',
  'clear_facts',
  'clear_host_errors',
  'refresh_inventory',
];

function apply(batch: Batch, meta: MetaAction, frame: Frame, host: Host): void {
  if (meta.startsWith('end_')) batch.run.options.ledger?.blockPrune(`meta: ${meta} left tasks unrun`);
  if (meta === 'end_host') batch.ended.add(host);
  if (meta === 'end_role') frame.roles[0]?.ended.add(host);
  if (meta === 'end_play') batch.stop ??= 'play';
  for (const each of FOR_THE_PLAY.includes(meta) ? batch.hosts : []) {
    if (meta === 'end_play' || meta === 'end_batch') batch.ended.add(each);
    if (meta === 'clear_facts') each.facts.clear();
  }
  if (meta !== 'clear_host_errors') return;
  // As in Ansible, the hosts come back in the next play.
  for (const each of batch.allHosts.filter(({ lost, unreachable }) => lost || unreachable)) {
    Object.assign(each, { failed: false, lost: false, unreachable: false });
    batch.ended.add(each);
  }
}

async function refreshInventory({ options, inventoryVariables }: Run): Promise<void> {
  if (options.readInventory) options.inventory.refresh(await options.readInventory());
  inventoryVariables.clear();
}

/** Gives the hosts on which its condition held. A `meta` task is in no count of the recap, unless it fails. */
export async function runMeta(
  batch: Batch,
  task: Task,
  meta: MetaAction,
  outer: Frame,
  hosts: readonly Host[],
): Promise<Host[]> {
  const frame = withKeywords(outer, task.keywords);
  const step = ++batch.run.lastStep;
  const applied: Host[] = [];
  for (const host of FOR_THE_PLAY.includes(meta) ? hosts.slice(0, 1) : hosts) {
    const taskRun = await startTask(batch, host, task, frame, step);
    const started = batch.context.clock.now();
    batch.run.options.emit({ type: 'task_start', task: taskRun.ref });
    const outcome = await runItems(taskRun);
    const status = statusOf(outcome);
    if (status === 'failed' || outcome.unknown) count(taskRun, outcome, false, [host]);
    if (outcome.unknown) batch.run.unknown++;
    reportEnd(taskRun, outcome, started, {});
    if (status !== 'ok') continue;
    if (meta === 'reset_connection')
      await (await import('../../executors/agent/pool.ts')).dropAgents(batch.context, host.name);
    if (meta === 'refresh_inventory') await refreshInventory(batch.run);
    apply(batch, meta, frame, host);
    applied.push(host);
  }
  return applied;
}
