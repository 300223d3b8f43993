import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { play, playTasks, succeeded } from '../support/play.ts';
import { worker } from './support.ts';

describe('a task', () => {
  it('with no_log shows no result, item, output or source line, and registers the real result', async () => {
    const tasks = `
- {shell: "echo {{ item }}; exit 1", loop: [hunter2-item], no_log: true, ignore_errors: true, register: hidden}
- {debug: {msg: "{{ 'hunter2-text' | int(missing) + missing }}"}, no_log: true, ignore_errors: true}
- {name: length, debug: {msg: "{{ hidden.results[0].stdout | length }}"}}`;
    const run = succeeded(await playTasks(tasks, { verbosity: 3, diff: true }));
    expect(JSON.stringify(run.events) + run.text).not.to.include('hunter2');
    expect(run.task('length').result.msg).to.equal(12);
  });

  it('has the values of no_log options masked from then on', async () => {
    const run = await playTasks('- work: {password: c0rrect-h0rse}\n- debug: {msg: c0rrect-h0rse}', {
      modules: [worker()],
    });
    expect(succeeded(run).text).not.to.include('c0rrect-h0rse');
  });

  it('shows no value of an encrypted file, be it text, a template or a long number', async () => {
    const files = { password: 'pw', 'secrets.yml': readFileSync(new URL('fixtures/secrets.yml', import.meta.url)) };
    const tasks = '- include_vars: secrets.yml\n- {name: show, debug: {msg: "{{ big }} {{ pin }}"}}';
    const run = await playTasks(tasks, { files, vaultPasswordFiles: ['password'], verbosity: 3 });
    expect(run.task('show').result.msg).to.equal('filesecret-XY12 2 4815162342');
    expect(run.text + JSON.stringify(run.events)).not.to.match(/filesecret|4815162342/);
  });

  it('never evaluates data as an expression', async () => {
    const tasks = `
- {command: echo 6 * 7 == 42, register: data}
- {name: var, debug: {var: "{{ data.stdout }}"}, ignore_errors: true}
- {name: that, assert: {that: "{{ [data.stdout] }}"}, ignore_errors: true}
- {name: one, assert: {that: "{{ data.stdout }}"}, ignore_errors: true}
- {name: args, assert: "{{ {'that': data.stdout} }}", ignore_errors: true}
- {name: when, debug: {}, when: "{{ data.stdout }}", ignore_errors: true}`;
    const run = await playTasks(tasks);
    expect(run.tasks.slice(1).map(({ status }) => status)).to.eql(Array(5).fill('failed'));
  });

  it('names the line of a template error, and the variable that was meant', async () => {
    const run = await playTasks('- vars: {replicas: 2}\n  debug:\n    msg: "{{ replcas }}"');
    const { diagnostic } = run.events.find((event) => event.diagnostic);
    expect([run.code, diagnostic.range.start.line]).to.eql([2, 6]);
    expect(diagnostic.summary + diagnostic.detail).to.include("'replicas'");
  });

  it('is stopped at its timeout', async () => {
    const run = await playTasks([{ name: 'slow', work: { ms: 60_000 }, timeout: 1 }], { modules: [worker()] });
    expect(run.task('slow').result).to.deep.include({ failed: true, timedout: { period: 1 } });
  });

  it('runs in the background with poll: 0', async () => {
    const log: string[] = [];
    const tasks = `
- {work: {label: back, ms: 100}, async: 10, poll: 0, register: job}
- {work: {label: front}}
- {name: status, async_status: {jid: "{{ job.ansible_job_id }}"}, register: state, until: state is finished, retries: 500, delay: 0.02}
- {work: {label: forgotten, ms: 50}, async: 10, poll: 0}`;
    const run = succeeded(await playTasks(tasks, { modules: [worker(log)] }));
    expect(run.task('status').result.label).to.equal('back');
    expect(log.join(' ')).to.equal('+back +front -front -back +forgotten -forgotten');
  });

  it('takes defaults from its group, under any spelling of an option', async () => {
    const tasks = `
- module_defaults: {group/kubernetes.core.k8s: {kubeconfig: /no/such/kubeconfig, api_version: v1}}
  block: [k8s_info: {kind: Pod, api: v1}]`;
    const run = await playTasks(tasks);
    expect(run.errors.join()).to.include('/no/such/kubeconfig');
    expect(run.warnings).to.eql([]);
  });

  it('does not take the defaults of a module that is named like its group', async () => {
    const run = await playTasks([
      { module_defaults: { 'kubernetes.core.k8s': { apply: true } }, k8s_info: { kind: 'Pod' } },
    ]);
    expect(run.errors.join()).to.include('Could not create API client').and.not.include('apply');
  });

  it('fails when it notifies a handler that does not exist', async () => {
    const run = await playTasks([{ debug: {}, changed_when: true, notify: 'restart' }]);
    expect([run.code, run.errors[0]]).to.satisfy(
      ([code, error]) => code === 2 && error.includes("handler 'restart' was not found"),
    );
  });

  it('that includes itself for ever is stopped at the limit', async () => {
    const run = await playTasks('- include_tasks: a.yml', {
      files: { 'a.yml': '- include_tasks: a.yml\n- include_tasks: a.yml\n' },
    });
    expect(run.errors).to.eql(['Includes are nested deeper than the limit of 100']);
  });
});

describe('a run', () => {
  it('starts nothing after an interrupt, not even rescue, always or handlers', async () => {
    const log: string[] = [];
    const controller = new AbortController();
    const playbook = `
- hosts: localhost
  force_handlers: true
  handlers: [{name: handler, work: {label: handler}}]
  tasks:
    - {debug: {}, changed_when: true, notify: handler}
    - block: [{name: slow, work: {label: slow, ms: 60000}, loop: [1, 2], ignore_errors: true}]
      rescue: [work: {label: rescue}]
      always: [work: {label: always}]`;
    const run = await play(playbook, {
      modules: [worker(log)],
      signal: controller.signal,
      onEvent: (event) => event.task?.name === 'slow' && setTimeout(() => controller.abort(), 30),
    });
    expect([log, run.task('slow').status, run.events.at(-1).interrupted]).to.eql([['+slow'], 'failed', true]);
  });

  it('runs the handlers of a failed host only with force_handlers, and names what notified them', async () => {
    const triggers = async (force: boolean) => {
      const tasks = '[{name: edit, debug: {}, changed_when: true, notify: h}, fail: {}]';
      const run = await play(
        `- {hosts: localhost, force_handlers: ${force}, tasks: ${tasks}, handlers: [{name: h, debug: {}}]}\n`,
      );
      return run.events.filter(({ type }) => type === 'action_start').map(({ hook }) => hook.triggered_by);
    };
    expect([await triggers(false), await triggers(true)]).to.eql([[], [['edit']]]);
  });

  it('starts at a task, which must exist', async () => {
    const tasks = ['one', 'two', 'three'].map((name) => ({ name, debug: {} }));
    expect((await playTasks(tasks, { startAtTask: 'tw*' })).tasks.map(({ name }) => name)).to.eql(['two', 'three']);
    expect((await playTasks(tasks, { startAtTask: 'four' })).errors).to.eql(["No matching task 'four' found"]);
  });

  it('carries variables from one playbook to the next', async () => {
    const files = {
      'a.yml': '- {hosts: localhost, tasks: [set_fact: {kept: 1}]}',
      'b.yml': '- {hosts: localhost, tasks: [assert: {that: kept == 1}]}',
    };
    expect(succeeded(await play(['a.yml', 'b.yml'], { files })).stats.ok).to.equal(4);
  });

  it('prompts for what -e does not give, and masks a private answer', async () => {
    const playbook = `
- hosts: localhost
  vars_prompt: [{name: given}, {name: token}, {name: stage, private: false, default: test}]
  tasks: [{name: show, debug: {msg: "{{ [given, token, stage] }}"}}]`;
    const answers = ['t0ps3cret-token', ''];
    const run = await play(playbook, { extraVars: ['given=1'], prompt: async () => answers.shift() });
    expect(run.task('show').result.msg).to.eql(['1', 't0ps3cret-token', 'test']);
    expect(run.text).not.to.include('t0ps3cret');
  });

  it('gathers only the facts that setup asks for', async () => {
    const tasks = `
- setup: {filter: user_u*}
- setup: {gather_subset: ["!all", "!min", date_time]}
- {name: facts, debug: {msg: "{{ [ansible_facts | list, ansible_user_uid, ansible_date_time.year | int] }}"}}`;
    const { msg } = (await playTasks(tasks)).task('facts').result;
    expect(msg).to.eql([['user_uid', 'date_time'], process.getuid?.(), new Date().getFullYear()]);
  });
});
