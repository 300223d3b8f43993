import { setTimeout as sleep } from 'node:timers/promises';
import { runProcess } from '../module_utils/process.ts';
import { startFaultProxy } from '../tests/support/fault-proxy.ts';
import { asyncFilter } from './async-filter.ts';
import type { Bench } from './bench.ts';
import { manifest, objects, playbook, releases, setFactTasks, taskPerObject } from './inputs.ts';
import { type Command, measure, median, runOnce, type Sample, summarise } from './measure.ts';
import { operator } from './operator.ts';
import { pythonFilter, pythonTasks } from './python.ts';
import { sanityOfCollection } from './sanity.ts';
import { sshHosts } from './ssh.ts';

const oneTask = (src: string): string => playbook([{ 'kubernetes.core.k8s': { src } }]);

async function freshObjects(bench: Bench, count: number): Promise<{ kind: string }[]> {
  return objects(count, await bench.cluster.namespace('bench'));
}

async function ours(bench: Bench, workload: string, input: string, runs?: number): Promise<Sample> {
  const sample = await bench.reruns(bench.runbook(input), runs);
  bench.show(workload, 'runbook', sample);
  return sample;
}

async function tasks(bench: Bench, count: number, targets: { kubectl?: number; ansible?: number }): Promise<void> {
  const documents = await freshObjects(bench, count);
  const [workload, input] = [count === 1 ? 'One k8s task' : `${count} k8s tasks`, taskPerObject(documents)];
  const sample = await ours(bench, workload, input);
  await bench.against(workload, 'Ansible', input, sample, targets.ansible);
  await bench.against(workload, 'kubectl', manifest(documents), sample, targets.kubectl);
}

async function documents(bench: Bench): Promise<void> {
  const src = manifest(await freshObjects(bench, 1000));
  const sample = await ours(bench, '1,000 documents', oneTask(src));
  await bench.against('1,000 documents', 'Ansible', oneTask(src), sample);
  await bench.against('1,000 documents', 'kubectl', src, sample, 2);
}

/** Only neighbours of one kind are written side by side, so the order of the file matters. */
async function firstRun(bench: Bench, order: 'grouped' | 'mixed'): Promise<void> {
  const workload = `1,000 documents, first run, kinds ${order}`;
  const time = async (command: (src: string) => Command | Promise<Command>): Promise<Sample> => {
    const mixed = await freshObjects(bench, 1000);
    const grouped = mixed.toSorted((a, b) => a.kind.localeCompare(b.kind));
    const sample = await runOnce(await command(manifest({ mixed, grouped }[order])));
    await bench.settle(2);
    return sample;
  };
  const [own, theirs]: [Sample[], Sample[]] = [[], []];
  // In turns, since each run leaves the cluster fuller.
  while (own.length < 5) {
    own.push(await time((src) => bench.runbook(oneTask(src))));
    theirs.push(await time((src) => bench.peer('kubectl', src)));
  }
  const [sample, kubectl] = [summarise(own), summarise(theirs)];
  bench.show(workload, 'runbook', sample);
  bench.show(workload, 'kubectl', kubectl);
  bench.judge(workload, 'kubectl / runbook', kubectl.seconds / sample.seconds, '>=', 1.5);
}

async function helm(bench: Bench): Promise<void> {
  const inputs = releases(10, await bench.cluster.namespace('bench'));
  const sample = await ours(bench, '10 Helm releases', inputs.playbook);
  await bench.against('10 Helm releases', 'Ansible', inputs.playbook, sample);
  await bench.against('10 Helm releases', 'helmfile', inputs.helmfile, sample, 5);
}

async function facts(bench: Bench): Promise<void> {
  const input = playbook(setFactTasks(1000));
  await bench.against('1,000 set_fact tasks', 'Ansible', input, await ours(bench, '1,000 set_fact tasks', input), 80);
}

async function distant(bench: Bench): Promise<void> {
  const proxy = await startFaultProxy(bench.cluster, { delay: 30 });
  const documents = await freshObjects(bench, 100);
  const src = manifest(documents);
  const contestants: [string, Command][] = [
    ['runbook, 100 tasks', bench.runbook(taskPerObject(documents))],
    ['runbook, one task', bench.runbook(oneTask(src))],
    ['kubectl', await bench.peer('kubectl', src)],
  ];
  for (const [who, direct] of contestants) {
    const command = { ...direct, env: { ...direct.env, KUBECONFIG: proxy.kubeconfig } };
    bench.show('100 objects, 30 ms away', who, await bench.reruns(command, 3));
    proxy.requests.length = 0;
    await runOnce(command);
    if (who !== 'kubectl')
      bench.judge('100 objects, 30 ms away', `${who}: requests an object`, proxy.requests.length / 100, '<=', 2);
  }
  await proxy.close();
}

async function waitLatency(bench: Bench): Promise<void> {
  const namespace = await bench.cluster.namespace('bench');
  const delays: number[] = [];
  for (const name of ['a', 'b', 'c', 'd', 'e']) {
    const pods = `/api/v1/namespaces/${namespace}/pods`;
    const spec = { schedulerName: 'none', containers: [{ name, image: 'example.invalid/app' }] };
    await bench.cluster.send('POST', pods, { metadata: { name }, spec });
    const condition = { type: 'Go', status: 'True' };
    const task = { k8s_info: { kind: 'Pod', name, namespace, wait: true, wait_condition: condition } };
    const {
      argv: [program = '', ...args],
      env,
    } = bench.runbook(playbook([task]));
    const running = runProcess(program, args, { env });
    await sleep(1500);
    const readyAt = performance.now();
    await bench.cluster.send('PATCH', `${pods}/${name}/status`, { status: { conditions: [condition] } });
    if ((await running).code !== 0) throw new Error('the wait failed');
    delays.push(performance.now() - readyAt);
  }
  bench.judge('A wait', 'ms from ready to exit', median(delays), '<=', 200);
}

async function bigRegister(bench: Bench): Promise<void> {
  const namespace = await bench.cluster.namespace('bench');
  for (let index = 0; index < 100; index++) {
    const body = { metadata: { name: `big-${index}` }, data: { text: 'x'.repeat(500_000) } };
    await bench.cluster.send('POST', `/api/v1/namespaces/${namespace}/configmaps`, body);
  }
  const later = setFactTasks(1000).map((task) => ({ ...task, when: 'found.resources | length > 0' }));
  const laterSeconds = async (name?: string): Promise<number> => {
    const read = { k8s_info: { kind: 'ConfigMap', namespace, ...(name ? { name } : {}) }, register: 'found' };
    const command = bench.runbook(playbook([read, ...later]), '--json');
    const sample = await measure(5, async () => {
      const run = await runOnce(command);
      const starts = run.output
        .split('\n')
        .filter((line) => line.length < 2000 && line.includes('"type":"task_start"'));
      const [from = 0, to = 0] = [starts[1], starts.at(-1)].map((line) =>
        Date.parse(JSON.parse(line ?? '')['@timestamp']),
      );
      return { ...run, seconds: (to - from) / 1000 };
    });
    return sample.seconds;
  };
  bench.judge(
    '50 MB in a register',
    'later tasks, against a small one',
    (await laterSeconds()) / (await laterSeconds('big-0')),
    '<=',
    1.5,
  );
  await bench.cluster.send('DELETE', `/api/v1/namespaces/${namespace}/configmaps`);
}

async function sideBySide(bench: Bench): Promise<void> {
  const input = playbook(
    Array.from({ length: 5 }, () => ({ command: 'sleep 3', changed_when: false, depends_on: [] })),
  );
  bench.judge('Five independent 3 s tasks', 'seconds', (await runOnce(bench.runbook(input))).seconds, '<=', 5);
}

async function growth(bench: Bench): Promise<void> {
  const sizes: [string, number, (count: number) => Promise<string> | string][] = [
    ['set_fact tasks', 1000, (count) => playbook(setFactTasks(count))],
    ['k8s tasks', 100, async (count) => taskPerObject(await freshObjects(bench, count))],
    ['Helm releases', 10, async (count) => releases(count, await bench.cluster.namespace('bench')).playbook],
    ['documents', 1000, async (count) => oneTask(manifest(await freshObjects(bench, count)))],
  ];
  for (const [what, count, make] of sizes) {
    const workload = `${(count * 10).toLocaleString('en')} ${what}`;
    const small = await bench.reruns(bench.runbook(await make(count)), 3);
    const large = await ours(bench, workload, await make(count * 10), 3);
    bench.judge(workload, 'time, against a tenth', large.seconds / small.seconds, '<=', 12);
    if (what === 'documents') bench.judge(workload, 'peak MB', large.megabytes, '<=', 500);
  }
}

/** In this order, so that the small workloads do not run on a cluster that the large ones have filled. */
export const workloads: Readonly<Record<string, (bench: Bench) => Promise<void>>> = {
  facts,
  filter: asyncFilter,
  python: pythonTasks,
  'python-filter': pythonFilter,
  ssh: sshHosts,
  sanity: sanityOfCollection,
  one: (bench) => tasks(bench, 1, { kubectl: 0.5 }),
  hundred: (bench) => tasks(bench, 100, { ansible: 100 }),
  helm,
  distant,
  wait: waitLatency,
  parallel: sideBySide,
  documents,
  async first(bench) {
    await firstRun(bench, 'mixed');
    await firstRun(bench, 'grouped');
  },
  register: bigRegister,
  operator,
  growth,
};
