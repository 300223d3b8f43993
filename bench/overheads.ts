/** What an option costs, against the same run without it. */
import { join } from 'node:path';
import { tempFolder } from '../tests/support/folders.ts';
import type { Bench } from './bench.ts';
import { taskPerObject } from './inputs.ts';
import { inTurns, type Sample } from './measure.ts';

export async function stateOverhead(bench: Bench): Promise<void> {
  const workload = '1,000 creating tasks';
  const create = async (...flags: string[]): Promise<Sample> =>
    bench.firstRun(bench.runbook(taskPerObject(await bench.freshObjects(1000)), ...flags));
  const { none, ...states } = await inTurns(3, {
    none: () => create(),
    file: () => create('--state', join(tempFolder({}), 'site.state')),
    Secret: async () => create('--state', `k8s://${await bench.cluster.namespace('bench')}/state`),
  });
  bench.show(workload, 'no state', none);
  for (const [place, sample] of Object.entries(states)) {
    bench.show(workload, `state in a ${place}`, sample);
    bench.judge(workload, `${place} / no state`, sample.seconds / none.seconds, '<=', 1.25);
  }
}

export async function validateOverhead(bench: Bench): Promise<void> {
  const documents = await bench.freshObjects(20);
  const without = bench.runbook(taskPerObject(documents));
  const validating = bench.runbook(taskPerObject(documents, { validate: { fail_on_error: true, strict: true } }));
  await bench.firstRun(without);
  const { plain, validated } = await inTurns(7, {
    plain: () => bench.rerun(without),
    validated: () => bench.rerun(validating),
  });
  bench.judge('20 tasks with validate', 'CPU, against none', validated.cpuSeconds / plain.cpuSeconds, '<=', 2);
}
