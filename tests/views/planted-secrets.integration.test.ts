import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { testCluster } from '../support/cluster.ts';
import { runbook } from '../support/command.ts';
import { parseEvents } from '../support/events.ts';
import { tempFolder } from '../support/folders.ts';

const cwd = join(import.meta.dirname, 'fixtures/planted');
const base64 = (text: string) => Buffer.from(text).toString('base64');

/** The lines that hold the word, in clear or inside anything that decodes as base64. */
function leaks(output: string): string[] {
  const decoded = (line: string) =>
    (line.match(/[\w+/]{10,}/g) ?? []).map((run) => Buffer.from(run, 'base64').toString());
  return output.split('\n').filter((line) => [line, ...decoded(line)].some((text) => text.includes('planted-')));
}

async function playPlanted(...flags: string[]) {
  const cluster = await testCluster();
  const ns = await cluster.namespace('secrets');
  const foreign = { metadata: { name: 'foreign' }, data: { key: base64('planted-foreign') } };
  await cluster.send('POST', `/api/v1/namespaces/${ns}/secrets`, foreign);
  const junit = join(tempFolder(), 'report.xml');
  const args = [
    'play.yaml',
    '-vvv',
    '--diff',
    '--vault-password-file',
    'password.txt',
    '-e',
    `ns=${ns}`,
    '--junit',
    junit,
  ];
  const { code, stdout, stderr } = await runbook(['play', ...args, ...flags], { cwd, env: cluster.env });
  expect(code, stdout + stderr).to.equal(2);
  expect(stdout).to.contain('wrong password ********');
  const report = readFileSync(junit, 'utf8');
  expect(report).to.contain('wrong password ********');
  expect(leaks([stdout, stderr, report].join('\n'))).to.deep.equal([]);
  return stdout;
}

describe('planted secrets at -vvv --diff', () => {
  it('would be noticed', () => {
    expect(leaks(`a\nkey: ${base64('user:planted-x')}\nplanted-y`)).to.have.length(2);
  });

  it('are in neither the text view nor JUnit, and the diff names the key that changed', async () => {
    expect(await playPlanted()).to.match(/^-  rotated: .*before.*\n(?:.*\n)*?\+  rotated: .*after/m);
  });

  it('are not in the JSON view', async () => {
    const types = parseEvents(await playPlanted('--json')).map(({ type }) => type);
    expect(types).to.include.members(['apply_complete', 'provision_progress']);
  });
});
