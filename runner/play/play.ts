/** Runs one play: batch by batch, section by section. */
import { STRATEGIES } from '../../loader/keywords.ts';
import { BARE_TASK, type Play, type Task } from '../../loader/playbook.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import { localFacts } from '../../module_utils/facts.ts';
import type { ModuleEntry } from '../../module_utils/module.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import { Deferred } from '../../templating/index.ts';
import { type PlayHosts, selectHosts, createBatch, splitIntoBatches } from './batch.ts';
import { type Frame, withKeywords } from './frame.ts';
import { keywordValue } from '../task/keyword-values.ts';
import type { Batch, Host, Run } from '../model.ts';
import { askVariables } from './prompts.ts';
import type { Scope } from '../vars/scope.ts';
import { allSettled } from '../slots.ts';
import { despiteFailure, runHandlers, runSteps } from './steps.ts';
import { isSelected } from './tags.ts';
import { runTask } from '../task/task.ts';

/** The task that opens a play. It only has to succeed: each fact is then gathered when it is first read. */
export async function gatheringTask(play: Play, scope: Scope): Promise<Task | undefined> {
  const byDefault = scope.batch.run.options.language?.DEFAULT_GATHERING !== 'explicit';
  if (!((await keywordValue('bool', play.gatherFacts, scope)) ?? byDefault)) return undefined;
  const module: ModuleEntry = {
    name: 'gather_facts',
    collection: 'ansible.builtin',
    groups: [],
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

async function gatherFacts(batch: Batch, frame: Frame, all: readonly Host[], { scope }: PlayHosts): Promise<void> {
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

async function runSections(batch: Batch, frame: Frame, hosts: readonly Host[], playHosts: PlayHosts): Promise<void> {
  const { play, run } = batch;
  const force = (await keywordValue('bool', play.forceHandlers, playHosts.scope)) ?? run.options.forceHandlers;
  await gatherFacts(batch, frame, hosts, playHosts);
  for (const steps of [play.preTasks, [...play.roles, ...play.tasks], play.postTasks]) {
    await runSteps(batch, steps, frame, hosts);
    await (force ? despiteFailure(hosts, () => runHandlers(batch, hosts)) : runHandlers(batch, hosts));
  }
}

/** Tells whether later plays may run. */
export async function runPlay(run: Run, play: Play): Promise<boolean> {
  const playHosts = await selectHosts(run, play, await askVariables(run, play));
  const { name, scope } = playHosts;
  const written = (await keywordValue('str', play.strategy, scope)) ?? run.options.language?.DEFAULT_STRATEGY;
  const strategy = written?.replace('ansible.builtin.', '') ?? 'linear';
  if (!STRATEGIES.includes(strategy))
    throw new RunbookError(`runbook does not have the strategy '${strategy}'`, play.strategy);
  const isOut = ({ lost, unreachable }: Host): boolean => lost || unreachable;
  if (playHosts.hosts.length === 0) run.options.emit({ type: 'play_start', play: { name, hosts: [] } });
  for (const all of await splitIntoBatches(play, playHosts)) {
    const hosts = all.filter((host) => !isOut(host));
    run.options.emit({ type: 'play_start', play: { name, hosts: hosts.map((host) => host.name) } });
    if (hosts.length === 0) continue;
    const { batch, frame } = createBatch(run, play, playHosts, hosts);
    batch.maxFailPercentage = await keywordValue('float', play.maxFailPercentage, scope);
    const groups = strategy === 'linear' ? [hosts] : hosts.map((host) => [host]);
    await allSettled(groups.map((group) => runSections(batch, frame, group, playHosts)));
    if (batch.stop === 'run' || hosts.every(isOut) || run.context.signal.aborted) return false;
    if (batch.stop === 'play') break;
  }
  return true;
}
