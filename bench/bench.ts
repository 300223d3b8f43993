import { setTimeout as sleep } from 'node:timers/promises';
import { isolatedEnv, openCluster, type TestCluster } from '../tests/support/cluster.ts';
import { installedCommand } from '../tests/support/installed.ts';
import { toolPath } from '../tests/support/tools.ts';
import { objects } from './inputs.ts';
import { type Command, measure, runOnce, type Sample, summarise } from './measure.ts';

export type Peer = 'Ansible' | 'kubectl' | 'helmfile';

/** A cluster with every contestant pointed at it, and the table of results. */
export class Bench {
  readonly cluster: TestCluster;
  readonly withAnsible: boolean;
  missed = 0;

  private constructor(cluster: TestCluster, withAnsible: boolean) {
    this.cluster = cluster;
    this.withAnsible = withAnsible;
  }

  static async start(withAnsible: boolean): Promise<Bench> {
    installedCommand();
    const cluster = await openCluster(true);
    // The controllers' own start would share the cores with the first workload.
    await sleep(15_000);
    return new Bench(cluster, withAnsible);
  }

  runbook(playbook: string, ...flags: string[]): Command {
    return { argv: [installedCommand(), 'play', playbook, ...flags], env: this.cluster.env };
  }

  async peer(peer: Peer, ...input: string[]): Promise<Command> {
    const { env, kubeconfig } = this.cluster;
    if (peer === 'kubectl') {
      return { argv: [await toolPath('kubectl'), 'apply', '--server-side', '-f', ...input], env };
    }
    const withHelm3 = { ...(await isolatedEnv('helm3')), KUBECONFIG: kubeconfig, LC_ALL: 'C.UTF-8' };
    if (peer === 'helmfile') return { argv: [await toolPath('helmfile'), 'sync', '-f', ...input], env: withHelm3 };
    const python = await toolPath('ansible', 'python');
    return { argv: [await toolPath('ansible'), ...input], env: { ...withHelm3, ANSIBLE_PYTHON_INTERPRETER: python } };
  }

  /** Converges, lets the controllers settle, then times reruns. A rerun by runbook must change nothing. */
  async reruns(command: Command, runs = 7): Promise<Sample> {
    await this.firstRun(command);
    return measure(runs, () => this.rerun(command));
  }

  async firstRun(command: Command): Promise<Sample> {
    const sample = await runOnce(command);
    await this.settle(sample.seconds);
    return sample;
  }

  async rerun(command: Command): Promise<Sample> {
    const sample = await runOnce(command);
    if (command.argv[1] === 'play' && !/changed=0 /.test(sample.output)) throw new Error('a rerun changed something');
    return sample;
  }

  async freshObjects(count: number): Promise<{ kind: string }[]> {
    return objects(count, await this.cluster.namespace('bench'));
  }

  /** Waits until the controllers have seen every Deployment, so that they do not share the cores with a timed run. */
  async settle(secondsOfWrites: number): Promise<void> {
    for (;;) {
      const { items } = await this.cluster.get('/apis/apps/v1/deployments');
      if (items.every((item: { status: { conditions?: unknown[] } }) => item.status.conditions?.length === 2)) break;
      await sleep(2000);
    }
    await sleep(Math.min(5, secondsOfWrites) * 1000);
  }

  show(workload: string, who: string, { seconds, megabytes }: Sample): void {
    console.log(`| ${workload} | ${who} | ${seconds.toFixed(3)} s, ${megabytes.toFixed(0)} MB | | |`);
  }

  judge(workload: string, what: string, value: number, bound: '>=' | '<=', target: number): void {
    const met = bound === '>=' ? value >= target : value <= target;
    if (!met) this.missed++;
    console.log(`| ${workload} | ${what} | ${value.toFixed(2)} | ${bound} ${target} | ${met ? 'met' : 'MISSED'} |`);
  }

  /** Times a peer's reruns on objects that runbook has already made, and gives how many times slower it is. */
  async against(workload: string, peer: Peer, input: string, ours: Sample, target?: number): Promise<void> {
    if (peer === 'Ansible' && !this.withAnsible) return;
    const command = await this.peer(peer, input);
    const theirs = peer === 'Ansible' ? await this.#ansibleRuns(command) : await this.reruns(command, 5);
    this.show(workload, peer, theirs);
    const ratio = theirs.seconds / ours.seconds;
    if (target === undefined) console.log(`| ${workload} | ${peer} / runbook | ${ratio.toFixed(2)} | | |`);
    else this.judge(workload, `${peer} / runbook`, ratio, '>=', target);
  }

  /** The machine's speed drifts during Ansible's one long run, so runbook is timed both before and after it. */
  async aroundAnsible(workload: string, target: number, command: Command): Promise<void> {
    const [_runbook, _play, ...input] = command.argv;
    const samples: Sample[] = [];
    await this.firstRun(command);
    while (samples.length < 7) samples.push(await this.rerun(command));
    const theirs = this.withAnsible ? await runOnce(await this.peer('Ansible', ...input)) : undefined;
    while (samples.length < 15) samples.push(await this.rerun(command));
    const ours = summarise(samples);
    this.show(workload, 'runbook', ours);
    if (!theirs) return;
    this.show(workload, 'Ansible', theirs);
    this.judge(workload, 'Ansible / runbook', theirs.seconds / ours.seconds, '>=', target);
  }

  /** A run that takes more than half a minute is not repeated. */
  async #ansibleRuns(command: Command): Promise<Sample> {
    const first = await runOnce(command);
    return first.seconds > 30 ? first : measure(3, () => runOnce(command));
  }
}
