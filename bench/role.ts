import { fileURLToPath } from 'node:url';
import type { Bench } from './bench.ts';

const SITE = fileURLToPath(new URL('shop/site.yaml', import.meta.url));

export async function realisticRole(bench: Bench): Promise<void> {
  const workload = 'A realistic role';
  const flags = ['-e', `shop_namespace=${await bench.cluster.namespace('bench')}`];
  const sample = await bench.reruns(bench.runbook(SITE, ...flags));
  bench.show(workload, 'runbook', sample);
  await bench.against(workload, 'Ansible', [SITE, ...flags], sample, 100);
}
