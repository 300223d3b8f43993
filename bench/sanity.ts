import { installedCommand } from '../tests/support/installed.ts';
import { installedCollection, validateModules } from '../tests/support/validate-modules.ts';
import type { Bench } from './bench.ts';
import { measure, runOnce } from './measure.ts';
import { withAnsible } from './python.ts';

export async function sanityOfCollection(bench: Bench): Promise<void> {
  const [workload, folder] = ['Checking community.general', await installedCollection('community/general')];
  // It has findings, so both checkers fail it.
  const command = await withAnsible({
    argv: [installedCommand(), 'sanity', folder],
    env: bench.cluster.env,
    exitCode: 1,
  });
  const ours = await measure(3, () => runOnce(command));
  bench.show(workload, 'runbook', ours);
  if (!bench.withAnsible) return;
  const theirs = await runOnce({ ...(await validateModules(folder)), exitCode: 3 });
  bench.show(workload, 'validate-modules', theirs);
  bench.judge(workload, 'validate-modules / runbook', theirs.seconds / ours.seconds, '>=', 2);
}
