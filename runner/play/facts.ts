/** Gathers facts at the start of a play. */
import { BARE_TASK, type Play, type Task } from '../../loader/playbook.ts';
import { localFacts } from '../../module_utils/facts.ts';
import type { ModuleEntry } from '../../module_utils/module.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import { PLAIN_TRAITS } from '../../module_utils/traits.ts';
import { Deferred } from '../../templating/index.ts';
import type { Batch, Host } from '../model.ts';
import { keywordValue } from '../task/keyword-values.ts';
import { runTask } from '../task/task.ts';
import type { Scope } from '../vars/scope.ts';
import type { PlayHosts } from './batch.ts';
import { type Frame, withKeywords } from './frame.ts';
import { isSelected } from './tags.ts';

/** The task that opens a play. It only has to succeed: each fact is then gathered when it is first read. */
export async function gatheringTask(play: Play, scope: Scope): Promise<Task | undefined> {
  const byDefault = scope.batch.run.options.language?.DEFAULT_GATHERING !== 'explicit';
  if (!((await keywordValue('bool', play.gatherFacts, scope)) ?? byDefault)) return undefined;
  const module: ModuleEntry = {
    name: 'gather_facts',
    collection: 'ansible.builtin',
    groups: [],
    traits: PLAIN_TRAITS,
    docFile: '',
    load: async () => ({ name: 'gather_facts', spec: {}, checkMode: 'full', run: () => ({}) }),
  };
  return {
    ...BARE_TASK,
    name: 'Gathering Facts',
    position: play.position,
    keywords: { when: [], tags: play.keywords.tags.length > 0 ? [] : ['always'] },
    action: { type: 'module', module, args: { values: {}, positions: new Map(), templates: [] } },
    actionName: module.name,
  };
}

export async function gatherFacts(
  batch: Batch,
  frame: Frame,
  all: readonly Host[],
  { scope }: PlayHosts,
): Promise<void> {
  const isSmart = batch.run.options.language?.DEFAULT_GATHERING === 'smart';
  const hosts = isSmart ? all.filter(({ facts }) => !facts.has('ansible_system')) : all;
  const task = await gatheringTask(batch.play, scope);
  if (!task || hosts.length === 0 || !isSelected(withKeywords(frame, task.keywords).tags, batch.run.options)) return;
  const subsets = (await keywordValue('list', batch.play.gatherSubset, scope))?.map(pythonStr);
  // The play's environment may itself be made from facts.
  await runTask(batch, task, { ...frame, environments: [], moduleDefaults: [] }, hosts);
  for (const host of hosts.filter(({ failed, unreachable }) => !failed && !unreachable)) {
    for (const [name, read] of Object.entries(localFacts(batch.context, subsets)))
      host.facts.set(name, new Deferred(read));
  }
}
