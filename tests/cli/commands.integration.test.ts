import { execFileSync } from 'node:child_process';
import { expect } from 'chai';
import { runbook } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';

describe('lint on a folder', () => {
  const files = {
    'site.yml': '- hosts: localhost\n  roles: [web]\n',
    'deploy/manifest.yml': 'kind: Ingress\nhosts: [a]\n',
    'roles/web/tasks/main.yml': '- debug: {msg: hi}\n',
    'roles/spare/tasks/main.yml': '- no.such.thing: {}\n- no.such.thing: {}\n',
    'roles/spare/tasks/other.yml': '- debug: {msg: hi}\n  notify: elsewhere\n',
  };

  it('finds playbooks and unused roles, and names each blocker once', async () => {
    const { code, stdout } = await runbook(['lint', '.'], { cwd: tempFolder(files) });
    expect(code, stdout).to.equal(1);
    expect(stdout).to.contain('Checked 1 playbook and 2 roles: 2 errors, 1 warning.\n4 tasks: 2 native');
    expect(stdout).to.match(/Blocked by:\n.*'no.such.thing'.* \(2 places\)\nCan you switch\? Not yet/);
  });

  it('checks the current folder when it is given no path', async () => {
    const { stdout } = await runbook(['lint'], { cwd: tempFolder(files) });
    expect(stdout).to.contain('Checked 1 playbook and 2 roles');
  });

  for (const inventory of ['prod', 'prod/hosts']) {
    it(`finds a missing filter in the variables beside the inventory ${inventory}`, async () => {
      const cwd = tempFolder({
        'site.yml': '- hosts: localhost\n  tasks: [{debug: {var: ns}}]\n',
        'prod/hosts': 'localhost\n',
        'prod/group_vars/all.yml': 'ns: "{{ team | dns_label }}"\n',
      });
      const { code, stdout } = await runbook(['lint', 'site.yml', '-i', inventory], { cwd });
      expect(code, stdout).to.equal(0);
      expect(stdout).to.match(/^prod\/group_vars\/all.yml:1:\d+: warning not-installed: The filter 'dns_label'/);
      expect(stdout).to.contain('Can you switch? Yes, unless');
    });
  }

  it('takes one role', async () => {
    const { stdout } = await runbook(['lint', 'roles/web/'], { cwd: tempFolder(files) });
    expect(stdout).to.match(/^Checked 1 role: no problems.\n1 task: 1 native.*\nCan you switch\? Yes/);
  });

  it("finds a collection's roles by their full names, wherever it is checked out", async () => {
    const cwd = tempFolder({
      'galaxy.yml': 'namespace: acme\nname: shop\n',
      'playbooks/site.yml': '- hosts: localhost\n  roles: [acme.shop.web]\n',
      'roles/web/tasks/main.yml': '- debug: {mgs: hi}\n',
      'roles/db/tasks/main.yml': '- import_role: {name: acme.shop.web}\n',
    });
    const { stdout } = await runbook(['lint', '.'], { cwd });
    expect(stdout).to.match(
      /^roles\/web\/tasks\/main.yml:1:\d+: error unknown-option.*\nChecked 1 playbook and 2 roles: 1 error, 0 w/,
    );
  });
});

describe('finding the way', () => {
  const run = (...args: string[]) => runbook(args, { cwd: tempFolder() });

  it('lists and explains filters, tests and lookups', async () => {
    expect((await run('doc', '-t', 'test')).stdout).to.match(/^version +Two versions/m);
    for (const type of ['filter', 'test', 'lookup']) {
      const listed = JSON.parse((await run('doc', '-t', type, '--json')).stdout);
      expect(listed.filter(({ summary }: any) => !summary)).to.eql([]);
    }
    expect((await run('doc', 'b64encode')).stdout).to.contain('value | b64encode');
    expect(JSON.parse((await run('doc', '-t', 'lookup', 'file', '--json')).stdout)).to.include({ source: 'native' });
    expect((await run('doc', '-t', 'filter', 'to_yml')).stderr).to.contain("Did you mean 'to_yaml'");
  });

  it('points from apply and destroy to play and delete', async () => {
    expect((await run('apply', 'site.yml')).stderr).to.contain('runbook play');
    expect((await run('destroy')).stderr).to.contain('runbook delete');
  });

  it('completes commands, flags and choices in bash', async () => {
    const { stdout: script } = await run('completion', 'bash');
    const offers = (line: string) => {
      const input = `${script}\nCOMP_WORDS=(runbook ${line}); COMP_CWORD=${line.split(' ').length}; _runbook; echo "\${COMPREPLY[*]}"`;
      return execFileSync('bash', ['-c', input], { encoding: 'utf8' }).trim();
    };
    const lines = ['pl', 'plan --cha', 'state un', 'state unlock --f', 'lint --format sa', 'play si'];
    expect(lines.map(offers)).to.eql(['play plan', '--changes-only', 'unlock', '--force', 'sarif', '']);
  });
});
