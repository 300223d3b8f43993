/** The same objects under runbook and under kubectl, in turns. */
import { type FaultProxy, startFaultProxy } from '../tests/support/fault-proxy.ts';
import type { Bench } from './bench.ts';
import { loopOverObjects, manifest, oneTask, taskPerObject } from './inputs.ts';
import { type Command, inTurns, runOnce } from './measure.ts';

type Distance = 'near' | 'far';

const FAR_MS = 30;
const SUFFIXES = { near: '', far: `, ${FAR_MS} ms away` };

function proxyFor(bench: Bench, distance: Distance): Promise<FaultProxy> | undefined {
  return distance === 'far' ? startFaultProxy(bench.cluster, { delay: FAR_MS }) : undefined;
}

function through(proxy: FaultProxy | undefined, command: Command): Command {
  return proxy ? { ...command, env: { ...command.env, KUBECONFIG: proxy.kubeconfig } } : command;
}

export async function oneObject(bench: Bench): Promise<void> {
  const workload = 'One k8s task';
  const documents = await bench.freshObjects(1);
  const input = taskPerObject(documents);
  const [ours, theirs] = [bench.runbook(input), await bench.peer('kubectl', manifest(documents))];
  for (const command of [ours, theirs]) await bench.firstRun(command);
  const { runbook, kubectl } = await inTurns(21, { runbook: () => bench.rerun(ours), kubectl: () => runOnce(theirs) });
  bench.show(workload, 'runbook', runbook);
  bench.show(workload, 'kubectl', kubectl);
  bench.judge(workload, 'runbook / kubectl', runbook.seconds / kubectl.seconds, '<=', 1.3);
  await bench.against(workload, 'Ansible', input, runbook);
}

export async function rerunOfTasks(bench: Bench, distance: Distance): Promise<void> {
  const workload = `100 unchanged objects${SUFFIXES[distance]}`;
  const proxy = await proxyFor(bench, distance);
  const documents = await bench.freshObjects(100);
  const [input, src] = [taskPerObject(documents), manifest(documents)];
  const rerun = (command: Command) => () => bench.rerun(through(proxy, command));
  const theirs = await bench.peer('kubectl', src);
  for (const command of [bench.runbook(input), theirs]) await bench.firstRun(command);

  const runs = {
    '100 tasks': rerun(bench.runbook(input)),
    'a loop': rerun(bench.runbook(loopOverObjects(documents))),
    'one task': rerun(bench.runbook(oneTask(src))),
  };
  const { kubectl, ...ours } = await inTurns(proxy ? 3 : 11, { ...runs, kubectl: rerun(theirs) });
  bench.show(workload, 'kubectl', kubectl);
  for (const [form, sample] of Object.entries(ours)) {
    bench.show(workload, form, sample);
    bench.judge(workload, `kubectl / ${form}`, kubectl.seconds / sample.seconds, '>=', proxy ? 4 : 1.5);
  }
  if (!proxy) return bench.against('100 k8s tasks', 'Ansible', input, ours['100 tasks'], 100);
  for (const [form, run] of Object.entries(runs)) {
    proxy.requests.length = 0;
    await run();
    bench.judge(workload, `${form}: requests an object`, proxy.requests.length / 100, '<=', 2);
  }
  await proxy.close();
}

export async function firstRunOfTasks(bench: Bench, distance: Distance): Promise<void> {
  const workload = `100 k8s tasks, first run${SUFFIXES[distance]}`;
  const proxy = await proxyFor(bench, distance);
  const time = (command: Command) => bench.firstRun(through(proxy, command));
  const { runbook, kubectl } = await inTurns(proxy ? 3 : 7, {
    runbook: async () => time(bench.runbook(taskPerObject(await bench.freshObjects(100)))),
    kubectl: async () => time(await bench.peer('kubectl', manifest(await bench.freshObjects(100)))),
  });
  await proxy?.close();
  bench.show(workload, 'runbook', runbook);
  bench.show(workload, 'kubectl', kubectl);
  bench.judge(workload, 'runbook / kubectl', runbook.seconds / kubectl.seconds, '<=', 1.2);
}

/** Only neighbours of one kind are written side by side, so the order of the file matters. */
export async function firstRunOfDocuments(bench: Bench, order: 'grouped' | 'mixed'): Promise<void> {
  const workload = `1,000 documents, first run, kinds ${order}`;
  const fresh = async (): Promise<string> => {
    const mixed = await bench.freshObjects(1000);
    return manifest(order === 'mixed' ? mixed : mixed.toSorted((a, b) => a.kind.localeCompare(b.kind)));
  };
  const { runbook, kubectl } = await inTurns(3, {
    runbook: async () => bench.firstRun(bench.runbook(oneTask(await fresh()))),
    kubectl: async () => bench.firstRun(await bench.peer('kubectl', await fresh())),
  });
  bench.show(workload, 'runbook', runbook);
  bench.show(workload, 'kubectl', kubectl);
  bench.judge(workload, 'kubectl / runbook', kubectl.seconds / runbook.seconds, '>=', 1.5);
}
