import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { formatReport } from '../../sanity/formats.ts';
import { runbook } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';

describe('a module made by `runbook new module`', () => {
  let cwd: string;
  const run = (...args: string[]) => runbook(args, { cwd });
  const edit = (file: string, from: string, to: string) =>
    writeFileSync(join(cwd, file), readFileSync(join(cwd, file), 'utf8').replace(from, to));

  before(async () => {
    const task = `greet: {path: out.txt, greeting: "{{ lookup('twice', 'hi') | shout(times=2) }}"}`;
    cwd = tempFolder({
      'site.yaml': `- hosts: localhost\n  tasks:\n    - ${task}\n`,
      'filters/shout.ts': `import { defineFilter } from 'runbook';
        export default defineFilter((text, { times }) => text + '!'.repeat(times));`,
      'lookups/twice.js': `import { defineLookup } from 'runbook';
        export default defineLookup(async (terms) => terms.map((term) => term + term));`,
    });
    expect((await run('new', 'module', 'greet')).code).to.equal(0);
  });

  it('passes sanity and lint, and is in doc and the schema', async () => {
    expect(await run('sanity')).to.include({ code: 0, stdout: 'Checked 1 module: no problems.\n' });
    expect(await run('lint', 'site.yaml', '--format', 'json')).to.include({ code: 0, stdout: '[]\n' });
    expect((await run('doc')).stdout)
      .to.match(/greet +Keep a greeting/)
      .and.match(/k8s_scale +\w/);
    expect((await run('doc', 'greet')).stdout).to.contain('path (path, required)');
    expect(JSON.parse((await run('doc', 'greet', '--json')).stdout).options.greeting.default).to.equal('hello');
    expect(JSON.parse((await run('schema')).stdout).definitions.task.properties).to.have.property('greet');
  });

  it('previews, plays once, and follows an edit', async () => {
    expect((await run('play', 'site.yaml', '--check', '--diff')).stdout).to.contain('+hihi!!');
    expect(existsSync(join(cwd, 'out.txt'))).to.equal(false);
    expect((await run('play', 'site.yaml')).stdout).to.contain('changed=1');
    expect((await run('play', 'site.yaml')).stdout).to.contain('changed=0');
    edit('modules/greet.ts', 'params.greeting}', 'params.greeting.toUpperCase()}');
    await run('play', 'site.yaml');
    expect(readFileSync(join(cwd, 'out.txt'), 'utf8')).to.equal('HIHI!!\n');
  });

  it('fails sanity on a planted mismatch, and is not written over', async () => {
    edit('modules/greet.ts', "default: 'hello'", "default: 'hi'");
    expect((await run('new', 'module', 'greet')).stderr).to.contain('already exists');
    const { code, stdout } = await run('sanity', '--format', 'json');
    expect(code).to.equal(1);
    expect(JSON.parse(stdout)).to.deep.equal([
      {
        code: 'doc-default-does-not-match-spec',
        severity: 'error',
        file: 'modules/greet.yml',
        line: 17,
        column: 5,
        message: `Option 'greeting' has the default "hi" in the spec, but "hello" in the docs`,
      },
    ]);
  });
});

describe('the checking commands', () => {
  it('refuse a name that is a path, a keyword or a shipped module', async () => {
    const cwd = tempFolder();
    for (const name of ['../up', 'when', 'k8s'])
      expect((await runbook(['new', 'module', name], { cwd })).code).to.equal(1);
    expect(existsSync(join(cwd, 'modules'))).to.equal(false);
  });

  it('report a playbook that cannot be read in the format asked for, and pass on a warning', async () => {
    const cwd = tempFolder({ 'site.yaml': '- hosts: all\n  vars: {a: 1, a: 2}\n' });
    mkdirSync(join(cwd, 'folder.yaml'));
    const missing = await runbook(['lint', 'gone.yaml', 'folder.yaml', '--format', 'json'], { cwd });
    expect([missing.code, JSON.parse(missing.stdout).length]).to.deep.equal([1, 2]);
    const warned = await runbook(['lint', 'site.yaml'], { cwd });
    expect(warned.code).to.equal(0);
    expect(warned.stdout).to.match(/^site\.yaml:2:\d+: warning duplicate-key/);
  });

  const position = { file: '/project/a,b c.yml', line: 3, column: 5 };
  const findings = [{ code: 'a-code', severity: 'error', position, message: '100%\n::stop-commands::x' }] as const;
  const options = { cwd: '/project', checked: '1 playbook', version: '1.0.0' };

  it('keep text as text in a GitHub annotation', () => {
    expect(formatReport(findings, 'github', options).split('\n')[0]).to.equal(
      '::error file=a%2Cb c.yml,line=3,col=5,title=a-code::100%25%0A::stop-commands::x',
    );
  });

  it('write SARIF with a rule, a URI and a region', () => {
    const [{ tool, results }] = JSON.parse(formatReport(findings, 'sarif', options)).runs;
    expect(tool.driver.rules).to.deep.equal([{ id: 'a-code' }]);
    expect(results[0]).to.include({ ruleId: 'a-code', level: 'error' });
    expect(results[0].locations[0].physicalLocation).to.deep.equal({
      artifactLocation: { uri: 'a%2Cb%20c.yml' },
      region: { startLine: 3, startColumn: 5 },
    });
  });
});
