import { expect } from 'chai';
import { play, playTasks, succeeded } from '../support/play.ts';
import { mostAtOnce, worker } from './support.ts';

const files = {
  hosts:
    '[clusters]\na\nb\nc\nd\n[clusters:vars]\nansible_connection=local\n[machines]\nweb1\nweb2\nlocalhost ansible_port=2222\n',
};

async function onHosts(body: string, options = {}) {
  const log: string[] = [];
  const run = await play(`- gather_facts: false\n${body.replace(/^(?=.)/gm, '  ')}\n`, {
    files,
    inventory: ['hosts'],
    modules: [worker(log)],
    ...options,
  });
  return { ...run, log };
}

const each = (more = '') => `{work: {label: "{{ inventory_hostname }}", ms: 20}${more}}`;

describe('hosts', () => {
  it('run side by side, up to --forks and throttle', async () => {
    const atOnce = async (task: string, forks?: number) =>
      mostAtOnce((await onHosts(`hosts: clusters\ntasks: [${task}]`, { forks })).log);
    expect([await atOnce(each()), await atOnce(each(), 3), await atOnce(each(', throttle: 2'))]).to.eql([4, 3, 2]);
  });

  it('wait for each other after a task, unless the strategy is free', async () => {
    const tasks = `tasks: [work: {label: "1{{ inventory_hostname }}", ms: "{{ 150 if inventory_hostname == 'a' else 0 }}"}, work: {label: "2{{ inventory_hostname }}"}]`;
    const overtakes = async (strategy: string) => {
      const { log } = await onHosts(`hosts: a,b\nstrategy: ${strategy}\n${tasks}`);
      return log.indexOf('-2b') < log.indexOf('-1a');
    };
    expect([await overtakes('linear'), await overtakes('free')]).to.eql([false, true]);
  });

  it('stop a rollout once too many of a batch have failed', async () => {
    const run = await onHosts(
      `hosts: clusters\nserial: 2\nmax_fail_percentage: 49\ntasks: [work: {fail: "{{ inventory_hostname == 'a' }}"}, ${each()}]`,
    );
    expect([run.code, Object.keys(run.recap), run.log.length]).to.eql([2, ['a', 'b'], 4]);
  });

  it('are narrowed by --limit, which must leave one', async () => {
    expect(Object.keys((await onHosts(`hosts: all\ntasks: [${each()}]`, { limit: 'b' })).recap)).to.eql(['b']);
    expect((await onHosts(`hosts: all\ntasks: [${each()}]`, { limit: 'z' })).errors.join()).to.include(
      'leaves no hosts',
    );
  });

  it('over SSH refuse a module written for runbook, before anything runs', async () => {
    const run = await onHosts(`hosts: all\ntasks: [${each()}]`);
    expect([run.code, run.log]).to.eql([4, []]);
    expect(run.errors).to.eql(["The module 'work' is written for runbook, so it cannot run on the host 'web1'"]);
  });

  it('over SSH refuse it when a task reaches them, whatever ignores errors', async () => {
    const run = await onHosts(
      `hosts: a\ntasks: [${each(', delegate_to: web1, when: true, ignore_errors: true')}, ${each()}]`,
    );
    expect([run.code, run.log, run.stats.unreachable]).to.eql([4, [], 1]);
  });

  it('need no connection for tasks that are delegated or work on the play', async () => {
    const run = succeeded(
      await onHosts(`hosts: web1\ntasks: [debug: {}, ${each(', delegate_to: a')}, ${each(', connection: local')}]`),
    );
    expect(run.log).to.eql(['+web1', '-web1', '+web1', '-web1']);
  });

  it('run a module written for runbook only as the user that they already are', async () => {
    const as = (user: string) => playTasks([{ work: {}, become: true, become_user: user }], { modules: [worker()] });
    succeeded(await as(String(process.getuid?.())));
    expect((await as('someone-else')).errors).to.eql([
      "The module 'work' is written for runbook, so it cannot run as the user 'someone-else'",
    ]);
  });
});

describe('hostvars with no inventory', () => {
  it('has the implicit localhost, and does not list it', async () => {
    const tasks = '[set_fact: {x: 1}, debug: {msg: "{{ [hostvars[inventory_hostname].x, hostvars | list] }}"}]';
    const run = await play(`- hosts: localhost\n  tasks: ${tasks}\n`);
    expect(run.tasks.at(-1)?.result.msg).to.eql([1, []]);
  });
});
