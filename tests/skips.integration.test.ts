import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect } from 'chai';
import { packageRoot } from '../module_utils/package-root.ts';
import { tempFolder } from './support/folders.ts';
import { script } from './support/helm.ts';
import { fittingFolder } from './support/tools.ts';

const SAMPLE = `import { needProgram, skip } from '${packageRoot}/tests/support/skips.ts';
describe('served', () => {
  let server;
  before(async () => { server = needProgram('no-such-server'); });
  after(() => server.close());
  it('one', () => { throw new Error('it ran'); });
  describe('inner', () => it('two', () => { throw new Error('it ran'); }));
});
it('alone', async () => skip('the moon is down'));
it('passes', () => {});
`;

describe('a test that this machine cannot run', () => {
  const mocha = (...flags: string[]) => {
    const file = join(tempFolder({ 'sample.mjs': SAMPLE }), 'sample.mjs');
    const args = ['node_modules/mocha/bin/mocha.js', file, ...flags];
    return spawnSync(process.execPath, args, { cwd: packageRoot, encoding: 'utf8' });
  };

  it('is skipped, and listed at the end with the reason', () => {
    const { status, stdout } = mocha();
    expect(status, stdout).to.equal(0);
    const [, end] = stdout.split('3 pending');
    expect(end).to.include('because no-such-server is not installed:\n    - served (all 2)');
    expect(end).to.include('because the moon is down:\n    - alone');
  });

  it('fails with the flag that CI gives to every suite', () => {
    expect(mocha('--forbid-pending').status).to.equal(3);
    const suites = readFileSync(join(packageRoot, '.ci/run'), 'utf8').match(/^.*npm run test.*$/gm);
    expect(suites.filter((line) => !line.includes('--forbid-pending'))).to.be.empty;
  });

  it('is not one whose program is on PATH in a version that fits', () => {
    const [old, three, four] = ['v3.2.0', 'v3.19.4', 'v4.0.1'].map((text) => dirname(script(`echo ${text}`, 'helm')));
    const path = [old, four, three].join(delimiter);
    expect([fittingFolder('helm3', path), fittingFolder('helm4', path)]).to.deep.equal([three, four]);
    expect(fittingFolder('helm3', old)).to.equal(undefined);
  });
});
