import { expect } from 'chai';
import { play, playTasks } from '../support/play.ts';

describe('ansible.cfg in a run', () => {
  it('gives templates their ansible_managed header', async () => {
    const files = {
      'ansible.cfg': '[defaults]\nansible_managed = 100%% from {file}\n',
      'a.j2': '{{ ansible_managed }}',
    };
    const run = await playTasks(`- {name: header, debug: {msg: "{{ lookup('template', 'a.j2') }}"}}`, { files });
    expect(run.task('header').result.msg).to.equal('100% from a.j2');
  });

  it('renders the Jinja in ansible_managed', async () => {
    const files = {
      'ansible.cfg': '[defaults]\nansible_managed = {{{{ 6 * 7 }}}} {{kept}} {{{{ template_path | upper }}}}\n',
      'a.j2': '{{ ansible_managed }}',
    };
    const run = await playTasks(`- {name: header, debug: {msg: "{{ lookup('template', 'a.j2') }}"}}`, { files });
    expect(run.task('header').result.msg).to.equal('42 {kept} A.J2');
  });

  const withConfig = (settings: string, tasks: string, hosts = 'localhost') =>
    play(`- hosts: ${hosts}\n  gather_facts: false\n  tasks: [${tasks}]\n`, {
      files: { 'ansible.cfg': `[defaults]\ninventory = hosts\n${settings}\n`, hosts: 'a\nb\n' },
    });

  it('refuses to become the user that it names, unless the task opts out', async () => {
    const settings = '[privilege_escalation]\nbecome = true\nbecome_user = someone-else';
    expect((await withConfig(settings, 'command: id')).errors).to.eql(["There is no user 'someone-else' to become"]);
    expect((await withConfig(settings, '{command: id, become: false}')).code).to.equal(0);
  });

  it('makes hosts local', async () => {
    expect((await withConfig('', 'command: id', 'all')).code).to.equal(4);
    expect((await withConfig('transport = local', 'command: id', 'all')).code).to.equal(0);
  });

  it('chooses the shell, which a variable and then the option overrule', async () => {
    const tasks = `{shell: echo $0}, {shell: echo $0, vars: {ansible_shell_executable: /bin/sh}},
      {shell: echo $0, args: {executable: /bin/sh}}`;
    const run = await withConfig('executable = /bin/bash', tasks);
    expect(run.tasks.map(({ result }) => result.stdout)).to.eql(['/bin/bash', '/bin/sh', '/bin/sh']);
  });

  it('sets no_log, any_errors_fatal and a timeout for every play', async () => {
    expect((await withConfig('no_log = true', 'debug: msg=hidden-text')).text).not.to.contain('hidden-text');
    const tasks = `{fail: {}, when: inventory_hostname == 'a'}, {name: later, debug: {}}`;
    expect((await withConfig('any_errors_fatal = true', tasks, 'all')).tasks.map(({ name }) => name)).to.eql([
      'fail',
      'fail',
    ]);
    expect((await withConfig('task_timeout = 1', 'command: sleep 30')).tasks[0]?.result).to.have.property('timedout');
  });

  it('names the user and the connection, where no keyword does', async () => {
    const task = 'debug: {msg: "{{ ansible_user }} {{ ansible_connection }}"}';
    const run = await withConfig('remote_user = ops', `{${task}}, {${task}, remote_user: dev, connection: local}`, 'a');
    expect(run.tasks.map(({ result }) => result.msg)).to.eql(['ops ssh', 'dev local']);
  });

  it('chooses the strategy', async () => {
    const tasks = '{debug: {}, run_once: true}';
    expect((await withConfig('strategy = mitogen_linear', tasks, 'all')).tasks).to.have.length(1);
    expect((await withConfig('strategy = free', tasks, 'all')).tasks).to.have.length(2);
  });

  it('gathers facts in each play, once, or only on request', async () => {
    const plays = '- hosts: localhost\n- hosts: localhost\n';
    const gathered = async (mode: string) => (await play(plays, { env: { ANSIBLE_GATHERING: mode } })).tasks.length;
    expect([await gathered('implicit'), await gathered('smart'), await gathered('explicit')]).to.eql([2, 1, 0]);
  });
});
