/** Gathers facts at the start of a play. */
import { BARE_TASK, type Play, type Task } from '../../loader/playbook.ts';
import { unlessOurs } from '../../module_utils/errors.ts';
import { checkSubsets, localFacts } from '../../module_utils/facts.ts';
import type { ModuleContext, ModuleDefinition, ModuleEntry, ModuleResult } from '../../module_utils/module.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import type { Params } from '../../module_utils/spec/types.ts';
import { PLAIN_TRAITS } from '../../module_utils/traits.ts';
import { assembled, Deferred } from '../../templating/index.ts';
import type { Batch, Host } from '../model.ts';
import { environmentOf } from '../task/arguments.ts';
import { keywordValue } from '../task/keyword-values.ts';
import { definedKeys } from '../task/outcome.ts';
import { runTask } from '../task/task.ts';
import { Scope } from '../vars/scope.ts';
import type { PlayHosts } from './batch.ts';
import { type Frame, withKeywords } from './frame.ts';
import { isSelected } from './tags.ts';

/** On this machine the task only has to succeed, and each fact is gathered when it is first read. */
function gatheringModule(onThisMachine: Set<string>): ModuleEntry {
  const name = 'gather_facts';
  const run = (params: Params<typeof spec>, context: ModuleContext): ModuleResult => {
    checkSubsets(context, params.gather_subset?.map(pythonStr) ?? []);
    onThisMachine.add(context.host);
    return {};
  };
  const spec = {
    gather_subset: { type: 'list' },
    gather_timeout: { type: 'int' },
    fact_path: { type: 'path' },
  } as const;
  const load = async (): Promise<ModuleDefinition> => ({ name, spec, checkMode: 'full', run });
  return { name, collection: 'ansible.builtin', groups: [], traits: PLAIN_TRAITS, docFile: '', load };
}

/** The task that opens a play. `onThisMachine` collects the hosts for which it ran in this process. */
export async function gatheringTask(
  play: Play,
  scope: Scope,
  onThisMachine = new Set<string>(),
): Promise<Task | undefined> {
  const byDefault = scope.batch.run.options.language?.DEFAULT_GATHERING !== 'explicit';
  if (!((await keywordValue('bool', play.gatherFacts, scope)) ?? byDefault)) return undefined;
  const module = gatheringModule(onThisMachine);
  const given = {
    gather_subset: play.gatherSubset?.value,
    gather_timeout: play.gatherTimeout?.value,
    fact_path: play.factPath?.value,
  };
  const values = assembled(definedKeys(given));
  return {
    ...BARE_TASK,
    name: 'Gathering Facts',
    position: play.position,
    keywords: { when: [], tags: play.keywords.tags.length > 0 ? [] : ['always'] },
    action: { type: 'module', module, args: { values, positions: new Map(), templates: [] } },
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
  const onThisMachine = new Set<string>();
  const task = await gatheringTask(batch.play, scope, onThisMachine);
  if (!task || hosts.length === 0 || !isSelected(withKeywords(frame, task.keywords).tags, batch.run.options)) return;
  const subsets = (await keywordValue('list', batch.play.gatherSubset, scope))?.map(pythonStr);
  const factPath = await keywordValue('path', batch.play.factPath, scope);
  // The play's environment may itself be made from facts, and then they are gathered without it.
  const added = await Promise.all(
    hosts.map((host) => environmentOf(new Scope(batch, { host, frame })).catch(unlessOurs)),
  );
  const environments = added.every(Boolean) ? frame.environments : [];
  await runTask(batch, task, { ...frame, environments, moduleDefaults: [] }, hosts);
  for (const [index, host] of hosts.entries()) {
    if (!onThisMachine.has(host.name)) continue;
    const env = { ...batch.context.env, ...added[index] };
    for (const [name, read] of Object.entries(localFacts({ ...batch.context, env }, subsets, factPath)))
      host.facts.set(name, new Deferred(read));
  }
}
