/** The operator with an eight-task role of native modules. Its CPU time and memory are read from /proc, so this needs Linux. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { versionOf } from '../module_utils/k8s/objects.ts';
import { conditionOf, type ShopFixture, shopFixture } from '../tests/operator/support.ts';
import { eventually } from '../tests/support/cluster.ts';
import { installedCommand } from '../tests/support/installed.ts';
import type { Bench } from './bench.ts';
import { median } from './measure.ts';

const ROLE = `
- set_fact: {labels: {app: "{{ me }}"}}
- k8s: {template: page.yaml.j2}
- k8s: {kind: ServiceAccount, name: "{{ me }}", namespace: "{{ here }}"}
- {k8s_info: {kind: Secret, name: "{{ me }}", namespace: "{{ here }}"}, register: found}
- k8s:
    definition:
      kind: Secret
      metadata: {name: "{{ me }}", namespace: "{{ here }}", labels: "{{ labels }}"}
      data: {password: "{{ found.resources[0].data.password | default(me | hash('sha1') | b64encode) }}"}
  no_log: true
- k8s:
    apply: true
    definition: {kind: ConfigMap, metadata: {name: "{{ me }}-settings", namespace: "{{ here }}"}, data: {size: "{{ page_size | string }}"}}
- assert: {that: page_size > 0}
- k8s_status: {api_version: "{{ lookup('env', 'API_GROUP') }}/v1", kind: Shop, name: "{{ me }}", namespace: "{{ here }}", status: {page: "{{ me }}"}}`;

const PAGE = 'kind: ConfigMap\nmetadata: {name: "{{ me }}", namespace: "{{ here }}"}\ndata: {{ labels | to_json }}';
const TICKS_A_SECOND = 100;

function start(shop: ShopFixture, ...flags: string[]) {
  const cwd = shop.project(ROLE, {}, { 'roles/shop/templates/page.yaml.j2': PAGE });
  const env = {
    ...shop.cluster.env,
    WATCH_NAMESPACE: shop.namespace,
    ANSIBLE_GATHERING: 'explicit',
    API_GROUP: shop.group,
  };
  const args = ['operator', '--health-probe-bind-address=0', '--metrics-bind-address=0', ...flags];
  const child = spawn(installedCommand(), args, { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
  const ended = once(child, 'close');
  process.once('exit', () => child.kill());
  let runs = 0;
  createInterface(child.stdout).on('line', (line) => {
    if (line.includes('"level":"error"')) throw new Error(line);
    if (line.includes('The reconcile succeeded')) runs++;
  });
  const proc = (name: string): string => readFileSync(`/proc/${child.pid}/${name}`, 'utf8');
  return {
    runs: () => runs,
    cpuSeconds: () =>
      proc('stat')
        .split(' ')
        .slice(13, 17)
        .reduce((sum, ticks) => sum + Number(ticks), 0) / TICKS_A_SECOND,
    megabytes: (field: 'VmRSS' | 'VmHWM') => Number(new RegExp(`${field}:\\s*(\\d+)`).exec(proc('status'))?.[1]) / 1024,
    stop: () => child.kill() && ended,
  };
}

async function versionsIn(shop: ShopFixture): Promise<string[]> {
  const paths = [shop.shops, ...['configmaps', 'secrets', 'serviceaccounts'].map((plural) => shop.core(plural))];
  const lists = await Promise.all(paths.map((path) => shop.cluster.get(path)));
  return lists.flatMap(({ items }) => items.map(versionOf));
}

/** From the start of the process until every object, made beforehand, is Successful. */
async function converge(bench: Bench, count: number) {
  const shop = await shopFixture(bench.cluster);
  for (let index = 0; index < count; index++) await shop.create(`shop-${index}`, { pageSize: 10 });
  const began = performance.now();
  const operator = start(shop);
  await eventually(() => operator.runs() >= count, 1200);
  await eventually(async () =>
    (await shop.cluster.get(shop.shops)).items.every(
      (item: unknown) => conditionOf(item, 'Successful')?.status === 'True',
    ),
  );
  const workload = `Operator, ${count.toLocaleString('en')} objects`;
  const seconds = (performance.now() - began) / 1000;
  bench.judge(workload, 'CPU ms an object', (1000 * operator.cpuSeconds()) / count, '<=', 100);
  bench.judge(workload, 'peak MB', operator.megabytes('VmHWM'), '<=', 200);
  return { shop, operator, workload, seconds };
}

async function periodic(bench: Bench, shop: ShopFixture): Promise<void> {
  const operator = start(shop, '--reconcile-period=1ms');
  const byThousand: number[][] = [[], [], [], [], []];
  for (let runs = 0; runs < 5000; runs = operator.runs()) {
    byThousand[Math.floor(runs / 1000)]?.push(operator.megabytes('VmRSS'));
    await sleep(100);
  }
  const medians = byThousand.map(median);
  const workload = 'Operator, 5,000 reconciles';
  console.log(
    `| ${workload} | median MB in each thousand | ${medians.map((each) => each.toFixed(0)).join(', ')} | | |`,
  );
  bench.judge(workload, 'MB in the fifth thousand, against the second', medians[4]! / medians[1]!, '<=', 1.1);
  bench.judge(workload, 'CPU ms each', (1000 * operator.cpuSeconds()) / operator.runs(), '<=', 100);
  await operator.stop();
}

export async function operator(bench: Bench): Promise<void> {
  const small = await converge(bench, 200);
  bench.judge(small.workload, 'seconds until all are Successful', small.seconds, '<=', 30);
  const [before, runs] = [new Set(await versionsIn(small.shop)), small.operator.runs()];
  await sleep(10_000);
  const written = (await versionsIn(small.shop)).filter((version) => !before.has(version)).length;
  bench.judge(small.workload, 'runs and writes in 10 s at rest', written + small.operator.runs() - runs, '<=', 0);
  await small.operator.stop();
  await periodic(bench, small.shop);

  const large = await converge(bench, 2000);
  bench.show(large.workload, 'runbook', {
    seconds: large.seconds,
    megabytes: large.operator.megabytes('VmHWM'),
    output: '',
  });
  bench.judge(large.workload, 'time, against a tenth', large.seconds / small.seconds, '<=', 12);
  await large.operator.stop();
}
