import { setTimeout as sleep } from 'node:timers/promises';
import { runProcess } from '../module_utils/process.ts';
import { asyncFilter } from './async-filter.ts';
import type { Bench } from './bench.ts';
import { manifest, oneTask, playbook, releases, setFactTasks, taskPerObject } from './inputs.ts';
import { firstRunOfDocuments, firstRunOfTasks, oneObject, rerunOfTasks } from './kubectl.ts';
import { measure, median, runOnce, type Sample } from './measure.ts';
import { operator } from './operator.ts';
import { stateOverhead, validateOverhead } from './overheads.ts';
import { pythonFilter, pythonTasks } from './python.ts';
import { realisticRole } from './role.ts';
import { sanityOfCollection } from './sanity.ts';
import { sshHosts } from './ssh.ts';

async function ours(bench: Bench, workload: string, input: string, runs?: number): Promise<Sample> {
  const sample = await bench.reruns(bench.runbook(input), runs);
  bench.show(workload, 'runbook', sample);
  return sample;
}

async function documents(bench: Bench): Promise<void> {
  const src = manifest(await bench.freshObjects(1000));
  const sample = await ours(bench, '1,000 documents', oneTask(src));
  await bench.against('1,000 documents', 'Ansible', oneTask(src), sample);
  await bench.against('1,000 documents', 'kubectl', src, sample, 2);
}

async function helm(bench: Bench): Promise<void> {
  const inputs = releases(10, await bench.cluster.namespace('bench'));
  const sample = await ours(bench, '10 Helm releases', inputs.playbook);
  await bench.against('10 Helm releases', 'Ansible', inputs.playbook, sample);
  await bench.against('10 Helm releases', 'helmfile', inputs.helmfile, sample, 5);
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
    ['k8s tasks', 100, async (count) => taskPerObject(await bench.freshObjects(count))],
    ['Helm releases', 10, async (count) => releases(count, await bench.cluster.namespace('bench')).playbook],
    ['documents', 1000, async (count) => oneTask(manifest(await bench.freshObjects(count)))],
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
  facts: (bench) => bench.aroundAnsible('1,000 set_fact tasks', 150, bench.runbook(playbook(setFactTasks(1000)))),
  filter: asyncFilter,
  python: pythonTasks,
  'python-filter': pythonFilter,
  ssh: sshHosts,
  sanity: sanityOfCollection,
  one: oneObject,
  hundred: (bench) => rerunOfTasks(bench, 'near'),
  distant: (bench) => rerunOfTasks(bench, 'far'),
  role: realisticRole,
  validate: validateOverhead,
  helm,
  wait: waitLatency,
  parallel: sideBySide,
  async 'first-hundred'(bench) {
    await firstRunOfTasks(bench, 'near');
    await firstRunOfTasks(bench, 'far');
  },
  documents,
  async first(bench) {
    await firstRunOfDocuments(bench, 'mixed');
    await firstRunOfDocuments(bench, 'grouped');
  },
  state: stateOverhead,
  register: bigRegister,
  operator,
  growth,
};
