// `node scripts/test.mjs SUITE[,SUITE] [mocha's flags]` runs the test files of those suites.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

/** Nearly every test in these needs a cluster, Helm or the built command. */
const INTEGRATION_FOLDERS = /^(cli|containers|modules\/(helm|kubernetes)|playbooks|sandbox|state)\//;

/** A file's name, as in `plan.integration.test.ts`, overrides its folder. */
function suiteOf(file) {
  const [, named] = /\.(unit|integration|ansible)\.test\.ts$/.exec(file) ?? [];
  if (named) return named;
  if (file.startsWith('ansible/')) return 'ansible';
  return INTEGRATION_FOLDERS.test(file) ? 'integration' : 'unit';
}

const [suites, ...flags] = process.argv.slice(2);
const files = readdirSync(`${root}tests`, { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.test.ts') && suites.split(',').includes(suiteOf(file)))
  .map((file) => `tests/${file}`)
  .sort();
const mocha = createRequire(import.meta.url).resolve('mocha/bin/mocha.js');
const { status } = spawnSync(process.execPath, [mocha, ...files, ...flags], {
  cwd: root,
  stdio: 'inherit',
  env: { ...process.env, RUNBOOK_TEST_SUITE: suites },
});
process.exitCode = status ?? 1;
