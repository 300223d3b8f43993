import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect } from 'chai';
import { plan, Runbook } from '../../index.ts';
import { packageRoot } from '../../module_utils/package-root.ts';
import { collect } from '../support/events.ts';
import { tempFolder } from '../support/folders.ts';

const playOf = (...tasks: object[]) => JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]);

function open(files: Record<string, string>) {
  const cwd = tempFolder(files);
  return { cwd, runbook: new Runbook({ cwd, env: { PATH: process.env.PATH, HOME: cwd } }) };
}

async function messages(stream: AsyncIterable<any>) {
  const events = await collect(stream);
  expect(events.at(-1).exit_code, events.map((event) => event['@message']).join('\n')).to.equal(0);
  return events.filter((event) => event.show_result).map((event) => event.result.msg);
}

describe('a Runbook that runs many times', () => {
  it("loads a project's code once, and keeps overlapping runs apart", async () => {
    const { runbook } = open({
      'filters/calls.js':
        "import { defineFilter } from 'runbook'; let calls = 0; export default defineFilter(() => ++calls);",
      'site.yaml': playOf(
        { add_host: { name: '{{ who }}' } },
        { set_fact: { mine: '{{ who }}', call: '{{ 0 | calls }}' } },
        { pause: { seconds: 0.02 } },
        { debug: { msg: ['{{ mine }}', '{{ groups.all }}', '{{ call }}'] } },
      ),
    });
    const runs = await Promise.all(
      ['a', 'b', 'c'].map((who) => messages(runbook.play('site.yaml', { extraVars: { who } }))),
    );
    expect(runs.map(([shown]) => shown.slice(0, 2))).to.eql([
      ['a', ['a']],
      ['b', ['b']],
      ['c', ['c']],
    ]);
    expect(runs.map(([shown]) => shown[2])).to.have.members([1, 2, 3]);
  });

  it('sees an edit to a file between two runs', async () => {
    const { runbook, cwd } = open({ 'site.yaml': playOf({ import_tasks: 'a.yaml' }), 'a.yaml': '- debug: msg=old' });
    expect(await messages(runbook.play('site.yaml'))).to.eql(['old']);
    writeFileSync(join(cwd, 'a.yaml'), '- debug: msg=newer');
    expect(await messages(runbook.play('site.yaml'))).to.eql(['newer']);
  });

  it('includes a task file as the run has just written it', async () => {
    const write = { copy: { dest: 'made.yaml', content: '- debug: msg={{ word }}' } };
    const { runbook } = open({ 'site.yaml': playOf(write, { include_tasks: 'made.yaml' }) });
    for (const word of ['one', 'three', 'eleven'])
      expect(await messages(runbook.play('site.yaml', { extraVars: { word } }))).to.eql([word]);
  });

  for (const [where, task] of Object.entries({
    'an import': { import_tasks: '{{ size }}.yaml' },
    'an import inside an include': { include_tasks: '{{ "inner" }}.yaml' },
  })) {
    it(`gives ${where} each run's own variables`, async () => {
      const { runbook } = open({
        'site.yaml': playOf(task),
        'inner.yaml': '- import_tasks: "{{ size }}.yaml"',
        'small.yaml': '- debug: msg=small',
        'large.yaml': '- debug: msg=large',
      });
      for (const size of ['small', 'large', 'small'])
        expect(await messages(runbook.play('site.yaml', { extraVars: { size } }))).to.eql([size]);
    });
  }

  it('masks in every run what the project decrypted in the first', async () => {
    const example = (name: string) => readFileSync(join(packageRoot, 'playbooks/fleet', name), 'utf8');
    const { runbook } = open({
      password: example('example-vault-password.txt'),
      'roles/shown/vars/main.yaml': example('inventory/host_vars/production/vault.yaml'),
      'roles/shown/tasks/main.yaml': `- debug: {msg: "{{ query('vars', *query('varnames', '^vault_')) }}"}`,
      'site.yaml': playOf({ import_role: { name: 'shown' } }),
    });
    for (let round = 0; round < 2; round++) {
      const [shown] = await messages(runbook.play('site.yaml', { vaultPasswordFiles: ['password'] }));
      expect(new Set(shown)).to.eql(new Set(['********']));
    }
  });

  it('keeps nothing of a run that has ended', async () => {
    setFlagsFromString('--expose-gc');
    const heap = () => (runInNewContext('gc')(), process.memoryUsage().heapUsed);
    const { runbook } = open({
      'site.yaml': playOf({ set_fact: { copy: '{{ text }}!' } }, { debug: { msg: '{{ copy is search(id) }}' } }),
    });
    const { signal } = new AbortController();
    const run = async (from: number, count: number) => {
      for (let id = from; id < from + count; id++)
        await messages(runbook.play('site.yaml', { signal, extraVars: [`id=n${id} text=${'x'.repeat(20_000)}${id}`] }));
    };
    await run(0, 50);
    const before = heap();
    await run(50, 500);
    // The text of these runs alone is 10 MB.
    expect(heap() - before).to.be.below(2_000_000);
  });
});

describe('plan() from a program', () => {
  it('writes nothing, and tells that there are changes', async () => {
    const { cwd } = open({ 'site.yaml': playOf({ copy: { dest: 'made', content: 'x' }, check_mode: false }) });
    const events = await collect(plan('site.yaml', { cwd, env: { HOME: cwd }, detailedExitcode: true }));
    expect(events.at(-1).exit_code).to.equal(2);
    expect(events.find((event) => event.type === 'task_complete').has_diff).to.equal(true);
    expect(existsSync(join(cwd, 'made'))).to.equal(false);
  });

  it('refuses an option that only play() has', async () => {
    const events = await collect(plan('site.yaml', { check: false } as object));
    expect(events.map((event) => event['@message'])).to.include("Error: plan() has no option 'check'");
  });
});
