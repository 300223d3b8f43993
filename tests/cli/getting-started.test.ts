import { readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from 'chai';
import { packageRoot } from '../../module_utils/package-root.ts';
import { runProcess } from '../../module_utils/process.ts';
import { sandboxEnv } from '../support/cluster.ts';
import { builtCommand, ISOLATED } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';

const SEPARATOR = '=== next command ===';

const read = (page: string) => readFileSync(join(packageRoot, page), 'utf8');
const playbookIn = (page: string) => /```yaml\n(.*?)```/s.exec(read(page))[1];
const linesOf = (text: string) => text.replace(/after \d+s/g, 'after 0s').split('\n');

describe('docs/getting-started.md', () => {
  it('has commands that work in their order, and print what it shows', async function () {
    this.timeout(300_000);
    const blocks = [...read('docs/getting-started.md').matchAll(/```console\n(.*?)```/gs)];
    const steps = blocks.flatMap(([, block]) => block.split(/^\$ /m).slice(1)).map(linesOf);
    const bin = tempFolder();
    symlinkSync(builtCommand(), join(bin, 'runbook'));
    const base = await sandboxEnv();
    const script = [
      'set -e',
      "trap 'runbook sandbox down' EXIT",
      ...steps.map(([command]) => `${command}\necho ${SEPARATOR}`),
    ];
    const { code, stdout, stderr } = await runProcess('sh', ['-c', script.join('\n')], {
      cwd: tempFolder({ 'site.yaml': playbookIn('docs/getting-started.md') }),
      env: { ...base, ...ISOLATED, PATH: [bin, base.PATH].join(delimiter) },
    });
    expect(code, stdout + stderr).to.equal(0);
    const outputs = stdout.split(SEPARATOR).map(linesOf);
    expect(steps).to.have.length.above(10);
    for (const [index, [command, ...shown]] of steps.entries()) {
      expect(outputs[index], command).to.include.members(shown.filter((line) => line !== '...' && line !== ''));
    }
  });

  it("starts from the README's playbook", () => {
    expect(playbookIn('README.md')).to.equal(playbookIn('docs/getting-started.md'));
  });
});
