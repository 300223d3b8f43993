import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { runbook } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';

/** Preloaded into the command, it notes each script that is compiled with a code cache. */
const OBSERVER = `
const vm = require('node:vm');
const chunks = [];
vm.Script = class extends vm.Script {
  constructor(source, options) {
    super(source, options);
    if (options?.cachedData) chunks.push({ source, rejected: this.cachedDataRejected });
  }
};
process.on('exit', () => require('node:fs').writeFileSync(__dirname + '/chunks.json', JSON.stringify(chunks)));
`;

const PLAYBOOK = `
- hosts: localhost
  gather_facts: false
  tasks:
    # A lookup and a package that load on first use, each through its default export.
    - assert:
        that: "'site.yaml' in query('community.general.filetree', playbook_dir) | json_query('[].path')"
`;

async function chunksLoadedBy(...args: string[]): Promise<{ source: string; rejected: boolean }[]> {
  const cwd = tempFolder({ 'observer.cjs': OBSERVER, 'site.yaml': PLAYBOOK });
  const { code, stderr } = await runbook(args, { cwd, env: { NODE_OPTIONS: '--require ./observer.cjs' } });
  expect(code, stderr).to.equal(0);
  return JSON.parse(readFileSync(join(cwd, 'chunks.json'), 'utf8'));
}

describe('the bundled command', () => {
  it('starts every chunk from its code cache, also those that a task loads late', async () => {
    const chunks = await chunksLoadedBy('play', 'site.yaml');
    expect(chunks.length).to.be.above(10);
    expect(chunks.filter(({ rejected }) => rejected).length).to.equal(0);
  });

  it('loads the operator only for the command that runs it', async () => {
    const hasOperator = (chunks) => chunks.some(({ source }) => source.includes('leader-elect'));
    expect(hasOperator(await chunksLoadedBy('operator', '--help'))).to.equal(true);
    expect(hasOperator(await chunksLoadedBy('play', 'site.yaml'))).to.equal(false);
  });
});
