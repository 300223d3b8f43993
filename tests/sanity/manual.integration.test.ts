import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { packageRoot } from '../../module_utils/package-root.ts';
import { testCluster, uniqueName } from '../support/cluster.ts';
import { runbook } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';

/** The page's code blocks that start with a comment naming their file. */
function filesOfPage(): Record<string, string> {
  const page = readFileSync(join(packageRoot, 'docs/own-modules.md'), 'utf8');
  return Object.fromEntries(
    [...page.matchAll(/```\w+\n(?:\/\/|#) (\S+)\n(.*?)```/gs)].map(([, file, text]) => [file, text]),
  );
}

describe('the code in docs/own-modules.md', () => {
  it('passes sanity, previews, creates with events, and then changes nothing', async () => {
    const cluster = await testCluster();
    const name = uniqueName('team');
    const task = `team: {name: "{{ '${name.toUpperCase()}' | dns_label }}", pods: "{{ lookup('size', 'five') }}"}`;
    const cwd = tempFolder({
      ...filesOfPage(),
      five: '12345',
      'site.yaml': `- hosts: localhost\n  tasks:\n    - ${task}\n`,
    });
    const events = async (type: string, ...flags: string[]) => {
      const { code, stdout } = await runbook(['play', 'site.yaml', '--json', ...flags], { cwd, env: cluster.env });
      expect(code, stdout).to.equal(0);
      return stdout.split('\n').filter((line) => line && JSON.parse(line).type === type);
    };

    expect((await runbook(['sanity'], { cwd })).stdout).to.equal('Checked 1 module: no problems.\n');
    expect(await events('planned_change', '--check')).to.have.length(2);
    expect(await cluster.get(`/api/v1/namespaces/${name}`)).to.equal(undefined);
    expect(await events('apply_complete')).to.have.length(2);
    expect((await cluster.get(`/api/v1/namespaces/${name}/resourcequotas/${name}`)).spec.hard.pods).to.equal('5');
    expect(await events('apply_start')).to.have.length(0);
    await cluster.send('DELETE', `/api/v1/namespaces/${name}`);
  });
});
