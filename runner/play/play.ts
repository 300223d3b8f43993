/** Runs one play: batch by batch, section by section. */
import { STRATEGIES } from '../../loader/keywords.ts';
import type { Play } from '../../loader/playbook.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import type { Batch, Host, Run } from '../model.ts';
import { allSettled } from '../slots.ts';
import { keywordValue } from '../task/keyword-values.ts';
import { createBatch, type PlayHosts, selectHosts, splitIntoBatches } from './batch.ts';
import { gatherFacts } from './facts.ts';
import type { Frame } from './frame.ts';
import { askVariables } from './prompts.ts';
import { despiteFailure, runHandlers, runSteps } from './steps.ts';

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
