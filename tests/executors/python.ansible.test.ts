import { join } from 'node:path';
import { expect } from 'chai';
import { compareRuns } from '../ansible/compare.ts';
import { runAnsible, runRunbook } from '../ansible/run.ts';
import { toolPath } from '../support/tools.ts';
import { fixtures, playIn } from './support.ts';

const PROJECT_ARGS = ['-i', 'inventory', '-M', 'more', '--vault-password-file', 'vault-password.txt'];

describe('Python modules and plugins', function () {
  this.timeout(600_000);

  for (const [core, tool] of [
    ['2.20.3', 'ansible'],
    ['2.17.6', 'ansible217'],
  ] as const) {
    it(`give the same results as under ansible-core ${core}, by both routes`, async () => {
      const options = { cwd: join(fixtures(), 'project'), args: PROJECT_ARGS };
      const env = { RUNBOOK_PYTHON: await toolPath(tool, 'python'), RUNBOOK_ANSIBLE_VERSION: core.slice(0, 4) };
      const [ansible, fast, slow] = await Promise.all([
        playIn(runAnsible, 'site.yaml', { ...options, core }),
        playIn(runRunbook, 'site.yaml', { ...options, env }),
        playIn(runRunbook, 'site.yaml', { ...options, env: { ...env, RUNBOOK_NO_AGENT: '1' } }),
      ]);
      const varies = [{ task: 'async_status', paths: ['attempts'] }];
      expect(compareRuns(ansible, fast, { varies })).to.eql([]);
      expect(compareRuns(ansible, slow, { varies })).to.eql([]);
    });
  }

  it('of the community collections give the same results as under Ansible', async () => {
    const cwd = fixtures();
    const env = { RUNBOOK_PYTHON: await toolPath('ansible', 'python') };
    const [ansible, runbook] = await Promise.all([
      playIn(runAnsible, 'collections.yaml', { cwd }),
      playIn(runRunbook, 'collections.yaml', { cwd, env }),
    ]);
    const varies = [
      { task: '*openssl_privatekey', paths: ['fingerprint', 'diff'] },
      { task: '*openssl_csr', paths: ['diff'] },
      { task: '*filesize', paths: ['stderr', 'stderr_lines'] },
      { task: '*x509_certificate', paths: ['serial_number', 'notAfter', 'notBefore', 'diff'] },
    ];
    expect(compareRuns(ansible, runbook, { varies })).to.eql([]);
  });
});
