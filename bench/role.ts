import { fileURLToPath } from 'node:url';
import type { Bench } from './bench.ts';

const SITE = fileURLToPath(new URL('shop/site.yaml', import.meta.url));

export async function realisticRole(bench: Bench): Promise<void> {
  const namespace = await bench.cluster.namespace('bench');
  await bench.aroundAnsible('A realistic role', 100, bench.runbook(SITE, '-e', `shop_namespace=${namespace}`));
}
