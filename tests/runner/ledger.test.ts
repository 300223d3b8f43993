import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { readVars, trustData } from '../../loader/data.ts';
import { loadInventory } from '../../loader/inventory/index.ts';
import { loadPlaybooks } from '../../loader/load.ts';
import { ModuleError } from '../../module_utils/errors.ts';
import { defineModule } from '../../module_utils/module.ts';
import { OWN_MODULE_TRAITS } from '../../module_utils/traits.ts';
import { createRegistry } from '../../modules/registry.ts';
import type { OutlineTask } from '../../runner/tracking/ledger.ts';
import type { RunOptions } from '../../runner/options.ts';
import { runPlaybooks } from '../../runner/run.ts';
import { tempFolder } from '../support/folders.ts';
import { playTasks } from '../support/play.ts';
import { worker } from './support.ts';

async function record(tasks: string, files: Record<string, string> = {}, options: Partial<RunOptions> = {}) {
  const site = `- name: site\n  hosts: localhost\n  gather_facts: false\n  tasks:${tasks.replaceAll('\n', '\n    ')}\n`;
  const cwd = tempFolder({ 'site.yml': site, ...files });
  const registry = createRegistry([
    {
      name: 'work',
      collection: 'local',
      groups: [],
      traits: OWN_MODULE_TRAITS,
      docFile: '',
      load: async () => worker() as any,
    },
  ]);
  const project = await loadPlaybooks(['site.yml'], { registry, cwd, rolesPath: [], collectionsPath: [] });
  expect(project.problems).to.eql([]);
  const seen = {
    outline: [] as OutlineTask[],
    ran: {} as Record<string, string>,
    pruneBlocked: [] as string[],
    claims: [] as string[],
  };
  const results: Record<string, any> = {};
  const ignore = async () => {};
  const result = await runPlaybooks(project, {
    inventory: loadInventory([], {
      cwd,
      readVars: (path) => readVars(path, undefined),
      trustText: (value) => trustData(value, undefined),
      warn() {},
    }),
    env: { PATH: process.env.PATH },
    secret() {},
    emit(event) {
      if (event.type === 'task_complete') results[event.task.name] = event.result.unknown ? 'unknown' : event.status;
    },
    ledger: {
      owner: 'lineage',
      outline: (described) => void seen.outline.push(...described),
      ran: (key, coverage) => void (seen.ran[key] = coverage),
      blockPrune: (reason) => void seen.pruneBlocked.push(reason),
      claim: async ({ task }) => void seen.claims.push(task),
      watch() {},
      beforeOpaque: ignore,
      beforeChange: ignore,
      written: ignore,
      afterChange: ignore,
    },
    ...options,
  });
  return { ...seen, ...result, results, cwd };
}

describe('what the runner tells a ledger', () => {
  it('keys each task by id, or by its place and name', async () => {
    const { outline, claims } = await record(
      `
- {name: a, work: {object: one}}
- {name: a, work: {}}
- {name: b, id: mine, work: {}}
- import_tasks: more.yml
- {name: dynamic, include_tasks: more.yml}`,
      { 'more.yml': '- {name: inner, work: {}}\n' },
    );
    expect(outline.map(({ key }) => key)).to.eql([
      'site > a',
      'site > a #2',
      'mine',
      'site > more.yml > inner',
      'site > dynamic',
      'site > dynamic > more.yml > inner',
    ]);
    expect(claims).to.eql(['site > a']);
  });

  it('fingerprints arguments, but not secrets', async () => {
    const { outline } = await record(
      '\n- work: {label: a, password: x}\n- work: {label: a, password: y}\n- work: {label: b, password: x}',
    );
    const [a, sameButSecret, b] = outline.map(({ fingerprint }) => fingerprint);
    expect([a === sameButSecret, a === b]).to.eql([true, false]);
  });

  it('says how much of each task ran', async () => {
    const { ran, pruneBlocked } = await record(`
- {id: all, work: {}, loop: [1, 2]}
- {id: some, work: {}, loop: [1, 2], when: item == 1}
- {id: empty, work: {}, loop: []}
- {id: broken, work: {}, loop: [1, 2], loop_control: {break_when: true}}
- {id: none, work: {}, when: false}
- {id: untagged, work: {}, tags: never}
- {id: retried, work: {}, register: r, until: r.attempts == 2, delay: 0}`);
    expect(ran).to.eql({
      all: 'fully',
      some: 'partly',
      empty: 'fully',
      broken: 'partly',
      none: 'skipped',
      retried: 'fully',
    });
    expect(pruneBlocked).to.eql([]);
  });

  const hidden = {
    ignore_errors: '{work: {fail: true}, ignore_errors: true}',
    failed_when: '{work: {fail: true}, failed_when: false}',
    rescue: '{block: [work: {fail: true}], rescue: [debug: {}]}',
    'a template error': '{debug: {msg: "{{ missing }}"}, ignore_errors: true}',
    'a background task': '{work: {fail: true}, async: 5, poll: 0}',
    end_play: 'meta: end_play',
    end_host: 'meta: end_host',
  };
  for (const [how, task] of Object.entries(hidden)) {
    it(`spoils a run that succeeds by way of ${how}`, async () => {
      const { failed, pruneBlocked } = await record(`\n- ${task}`);
      expect([failed, pruneBlocked.length > 0]).to.eql([false, true]);
    });
  }
});

describe('a plan', () => {
  it('does not honour check_mode: false', async () => {
    const task = '\n- {shell: echo ran >> log, check_mode: false}';
    const logAfter = async (options: Partial<RunOptions>) =>
      readFileSync(join((await record(task, { log: '' }, options)).cwd, 'log'), 'utf8');
    expect([await logAfter({ check: true }), await logAfter({ plan: true })]).to.eql(['ran\n', '']);
  });

  it('reports what needs the outcome of a write as unknown', async () => {
    const tasks = `
- {name: write, work: {change: true}, register: write}
- {name: predicted, work: {}, when: write is changed}
- {name: argument, work: {label: "{{ write.made.uid }}"}, register: second}
- {name: in turn, set_fact: {copy: "{{ second.label | default('') }}"}}
- {name: loop, work: {}, loop: "{{ copy | list }}"}
- {name: wait, work: {}, register: read, until: read.made.uid is defined, delay: 600}
- {name: command, command: echo, register: output, changed_when: false}
- {name: script, shell: echo}
- {name: condition, work: {}, when: output.stdout == ''}
- {name: assertion, assert: {that: write.made | length > 0}}`;
    const { results, unknown, failed } = await record(tasks, {}, { plan: true });
    const { write, predicted, command, ...rest } = results;
    expect([write, predicted, command]).to.eql(['changed', 'ok', 'skipped']);
    expect(Object.values(rest)).to.eql(Array(7).fill('unknown'));
    expect([unknown, failed]).to.eql([7, false]);
  });

  it('reports what needs a file that it did not write as unknown, and fails on any other missing file', async () => {
    const tasks = `
- {name: write, copy: {content: "a: 1", dest: "my vars.yml"}}
- {name: folder, file: {path: build, state: directory}}
- {name: script, shell: "echo a >out/made.txt", changed_when: false}
- {name: vars, include_vars: "{{ playbook_dir }}/my vars.yml"}
- {name: lookup, copy: {content: "{{ lookup('file', 'build/a') }}", dest: second.txt}}
- {name: edit, replace: {path: second.txt, regexp: a}}
- {name: read, slurp: {src: out/made.txt}}
- {name: typo, replace: {path: builder/a, regexp: a}, ignore_errors: true}
- {name: typo again, slurp: {src: builder/a}, ignore_errors: true}
- {name: other fault, copy: {src: nothing.txt, dest: build/b}}`;
    const { write, folder, script, vars, lookup, edit, read, ...mistakes } = (await record(tasks, {}, { plan: true }))
      .results;
    expect([write, folder, script]).to.eql(['changed', 'changed', 'skipped']);
    expect([vars, lookup, edit, read]).to.eql(Array(4).fill('unknown'));
    expect(Object.values(mistakes)).to.eql(Array(3).fill('failed'));
  });

  it('does not preview from the old text of a file that would be rewritten', async () => {
    const tasks = `
- copy: {content: new, dest: edited}
- copy: {content: old, dest: same}
- {name: stale, copy: {src: edited, dest: target}}
- {name: current, copy: {src: same, dest: target}}`;
    const { results } = await record(tasks, { edited: 'old', same: 'old', target: 'old' }, { plan: true });
    expect([results.stale, results.current]).to.eql(['unknown', 'ok']);
  });

  it('serves a lookup the content that it has, and does not let one read any other rewritten file', async () => {
    const tasks = `
- copy: {content: new, dest: copied}
- lineinfile: {path: edited, line: new}
- {name: served, assert: {that: "lookup('file', 'copied') == 'new'"}}
- {name: argument, debug: {msg: "{{ lookup('file', 'edited') }}"}}
- {name: swallowed, debug: {}, when: "lookup('file', 'edited', errors='ignore') == 'new'"}
- {name: listed, debug: {}, with_fileglob: ["cop*"]}
- lineinfile: {path: copied, line: newer}
- {name: edited again, debug: {msg: "{{ lookup('file', 'copied') }}"}}`;
    const { copy, lineinfile, served, ...rest } = (
      await record(tasks, { copied: 'old', edited: 'old' }, { plan: true })
    ).results;
    expect([copy, lineinfile]).to.eql(['changed', 'changed']);
    expect([served, ...Object.values(rest)]).to.eql(['ok', ...Array(4).fill('unknown')]);
  });

  it('counts as unknown whatever may change something and cannot be previewed', async () => {
    const tasks = `
- {name: always, command: echo, changed_when: true}
- {name: judged, command: echo, register: r, changed_when: "'created' in r.stdout"}
- {name: guarded, command: echo creates=absent, register: r, changed_when: "'created' in r.stdout"}
- {name: background, command: echo, async: 5, poll: 0}
- {name: post, uri: {url: "http://127.0.0.1:1/", method: POST}, changed_when: false}
- {name: exec, k8s_exec: {namespace: a, pod: b, command: c}}
- {name: get, uri: {url: "http://127.0.0.1:1/"}}
- {name: wait, wait_for: {path: absent}}
- {name: read, command: echo, changed_when: false}`;
    const { get, wait, read, ...rest } = (await record(tasks, {}, { plan: true })).results;
    expect([get, wait, read]).to.eql(Array(3).fill('skipped'));
    expect(Object.values(rest)).to.eql(Array(6).fill('unknown'));
  });

  it('runs only the commands that are marked as reads under --run-read-only', async () => {
    const tasks = `
- {name: read, shell: echo read >> log; echo answer, changed_when: false, register: said}
- {name: use, assert: {that: said.stdout == 'answer'}}
- {name: write, shell: echo write >> log, changed_when: said.rc == 1}
- {name: too early, command: "false", changed_when: false}`;
    const { results, cwd } = await record(tasks, {}, { plan: true, runReadOnly: true });
    expect(results).to.eql({ read: 'ok', use: 'ok', write: 'unknown', 'too early': 'unknown' });
    expect(readFileSync(join(cwd, 'log'), 'utf8')).to.equal('read\n');
  });

  it('doubts a lookup of the outside world only after a change', async () => {
    const read = (name: string) =>
      `\n- {name: ${name}, debug: {msg: "{{ lookup('pipe', 'false') }}"}, ignore_errors: true}`;
    const { results } = await record(`${read('before')}\n- work: {change: true}${read('after')}`, {}, { plan: true });
    expect([results.before, results.after]).to.eql(['failed', 'unknown']);
  });

  it("does not excuse a module's failure by the words in its message", async () => {
    const run = () => Promise.reject(new ModuleError('credentials not found'));
    const modules = [defineModule({ name: 'login', spec: {}, checkMode: 'full', run })];
    expect((await playTasks([{ command: 'true' }, { login: {} }], { modules, check: true, plan: true })).code).to.equal(
      2,
    );
  });

  it('still fails on a mistake', async () => {
    const { failed } = await record('\n- work: {change: true}\n- work: {label: "{{ missing }}"}', {}, { plan: true });
    expect(failed).to.equal(true);
  });
});
