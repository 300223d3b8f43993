// Plays playbooks/site.yaml twice in one sandbox. The second run changes nothing.
import { spawnSync } from 'node:child_process';
import { packageRoot } from '../module_utils/package-root.ts';
import { startSandbox } from '../sandbox/index.ts';

const sandbox = await startSandbox({ env: process.env, progress: console.error });
for (const run of ['First', 'Second']) {
  console.log(`\n${run} run: runbook play playbooks/site.yaml`);
  const { status } = spawnSync(process.execPath, ['bin/runbook.cjs', 'play', 'playbooks/site.yaml'], {
    cwd: packageRoot,
    env: sandbox.env,
    stdio: 'inherit',
  });
  process.exitCode = status ?? 1;
  if (status !== 0) break;
}
await sandbox.stop();
