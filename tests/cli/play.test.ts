import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect } from 'chai';
import { builtCommand, type CommandOptions, runbook } from '../support/command.ts';
import { parseEvents } from '../support/events.ts';
import { tempFolder } from '../support/folders.ts';

const site = (...tasks: string[]) =>
  `- hosts: localhost\n  gather_facts: false\n  tasks:\n${tasks.map((task) => `    - ${task}\n`).join('')}`;
const hello = site('{name: Greet, debug: {msg: hello}}');

async function play(files: string | Record<string, string>, args: string[] = [], options: CommandOptions = {}) {
  const cwd = tempFolder(typeof files === 'string' ? { 'site.yaml': files } : files);
  return { cwd, ...(await runbook(['play', 'site.yaml', ...args], { cwd, ...options })) };
}

describe('runbook play', () => {
  it('names a line that does not parse without showing the secret on it', async () => {
    const files = {
      'site.yaml': site('{k8s_info: {kind: Pod, kubeconfig: config}}'),
      config: 'user:\n\ttoken: hunter2\n',
    };
    const { stdout, stderr } = await play(files);
    expect(stdout + stderr)
      .to.contain('a tab is used')
      .and.contain('config:2')
      .and.not.contain('hunter2');
  });

  it("prints ansible-playbook's layout, says that nothing changed, and ends in the recap", async () => {
    const { code, stdout, stderr } = await play(hello);
    expect({ code, stderr }).to.deep.equal({ code: 0, stderr: '' });
    expect(stdout.split('\n')).to.deep.equal([
      '',
      'PLAY [localhost] '.padEnd(80, '*'),
      '',
      'TASK [Greet] '.padEnd(80, '*'),
      'ok: [localhost] => {',
      '    "msg": "hello"',
      '}',
      '',
      'No changes.',
      '',
      'PLAY RECAP '.padEnd(80, '*'),
      'localhost                  : ok=1    changed=0    unreachable=0    failed=0    skipped=0    rescued=0    ignored=0   ',
      '',
    ]);
  });

  it('exits with 2 for a failed task, and writes JUnit and a profile', async () => {
    const { code, stdout, cwd } = await play(site('{name: Stop, fail: {msg: no <way>}}'), [
      '--junit',
      'out/r.xml',
      '--profile',
    ]);
    expect(code).to.equal(2);
    expect(stdout).to.match(/SLOWEST TASKS.*\n +\d+\.\d\ds  Stop  site.yaml:4\n/);
    expect(readFileSync(join(cwd, 'out/r.xml'), 'utf8')).to.contain('<failure message="no &lt;way&gt;">');
  });

  it('changes nothing when the JUnit file cannot be written', async () => {
    const { code, stderr, cwd } = await play(site('command: touch ran'), ['--junit', 'site.yaml/report.xml']);
    expect(code).to.equal(1);
    expect(stderr).to.contain('Could not write the JUnit report');
    expect(existsSync(join(cwd, 'ran'))).to.equal(false);
  });

  it('takes inventory, limit, tags, variables and several playbooks, with settings from ansible.cfg', async () => {
    const files = {
      'ansible.cfg': '[defaults]\ninventory = hosts\n',
      hosts: 'east\nwest\n',
      'vars.yml': 'c: 3\n',
      'site.yaml': site(
        '{debug: {msg: "{{ a }}{{ b }}{{ c }}"}, tags: x}',
        '{fail: {}, tags: [x, z]}',
        'fail:',
      ).replace('localhost', 'all'),
      'more.yaml': site('{debug: {msg: more}, tags: w}').replace('localhost', 'all'),
    };
    const args = [
      'more.yaml',
      '--json',
      '-c',
      'local',
      '-l',
      'west',
      '-t',
      'x,w',
      '--skip-tags=z',
      '-ea=1',
      '-e',
      '{"b": 2}',
      '-e',
      '@vars.yml',
    ];
    const ends = parseEvents((await play(files, args)).stdout).filter(({ type }) => type === 'task_complete');
    expect(ends.map(({ task, result }) => `${task.host} ${result.msg}`)).to.deep.equal(['west 123', 'west more']);
  });

  it('lists hosts, tasks and tags without running anything', async () => {
    const playbook =
      '- {name: one, hosts: localhost, tags: p, tasks: [{name: a, fail: {}, tags: [z, x]}, {fail: {}}]}\n';
    const { code, stdout } = await play(playbook, ['--list-hosts', '--list-tasks', '--list-tags']);
    expect(code).to.equal(0);
    expect(stdout).to.equal(
      "\nplaybook: site.yaml\n\n  play #1 (localhost): one\tTAGS: [p]\n    pattern: ['localhost']\n    hosts (1):\n      localhost\n" +
        '    tasks:\n      a\tTAGS: [p, x, z]\n      fail\tTAGS: [p]\n      TASK TAGS: [p, x, z]\n',
    );
  });

  it('reads a vault password from stdin, under either spelling of the flag', async () => {
    const vars = `@${join(import.meta.dirname, '../views/fixtures/planted/vault.yml')}`;
    const playbook = site('assert: {that: vaulted is match("planted")}');
    const { code, stderr } = await play(playbook, ['--ask-vault-password', '-e', vars], {
      input: 'planted-vault-password\n',
    });
    expect({ code, stderr }).to.deep.equal({ code: 0, stderr: 'Vault password: \n' });
  });

  it('asks before each task with --step, and takes the answers from a pipe', async () => {
    const tasks = ['one', 'two', 'three', 'four'].map((name) => `{name: ${name}, debug: {msg: ran-${name}}}`);
    const playbook = `- {hosts: localhost, gather_facts: false, tasks: [${tasks.join()}]}`;
    const { code, stdout, stderr } = await play(playbook, ['--step'], { input: 'y\n\nc\n' });
    expect([code, stdout.match(/ran-\w+/g)]).to.eql([0, ['ran-one', 'ran-three', 'ran-four']]);
    expect(stderr.match(/Perform task: \w+/g)).to.have.length(3);
    expect((await play(playbook, ['--step'], { input: 'n\n' })).stderr).to.contain('the input has ended');
  });

  it("keeps --json whole when a user's module prints, then crashes the process", async () => {
    const module = `import { defineModule } from 'runbook';
      export default defineModule({ name: 'rude', spec: {}, checkMode: 'full', run() {
        console.log('chatter');
        Promise.reject(new Error('stray'));
        return new Promise(() => {});
      } });`;
    const { code, stdout, stderr } = await play({ 'site.yaml': site('rude:'), 'modules/rude.js': module }, ['--json']);
    expect({ code, stderr }).to.deep.equal({ code: 250, stderr: 'chatter\n' });
    expect(parseEvents(stdout).map((event) => event['@message'])).to.include('Error: stray');
  });

  it('colours a pipe only for FORCE_COLOR', async () => {
    expect((await play(hello, [], { env: { FORCE_COLOR: '1' } })).stdout).to.contain('\u001b[32mok: [localhost]');
    expect((await play(hello, [], { env: { FORCE_COLOR: '0' } })).stdout).to.not.contain('\u001b');
  });

  describe('gives one clear message for', () => {
    const readNamespaces = site('k8s_info: {kind: Namespace}');
    const kubeconfig = (server: string) =>
      JSON.stringify({
        'current-context': 'c',
        contexts: [{ name: 'c', context: { cluster: 'c', user: 'u' } }],
        clusters: [{ name: 'c', cluster: { server } }],
        users: [{ name: 'u', user: {} }],
      });

    function expectMessage(
      run: { code: number | null; stdout: string; stderr: string },
      code: number,
      ...parts: RegExp[]
    ) {
      const output = run.stdout + run.stderr;
      expect(run.code, output).to.equal(code);
      expect(output.match(/\[ERROR\]|fatal:/g), output).to.have.length(1);
      expect(output).to.not.match(/\.[ct]?[jt]s:\d|bug in runbook/);
      for (const part of parts) expect(output).to.match(part);
    }

    it('a missing playbook', async () => {
      expectMessage(await play({}), 1, /site.yaml could not be found/);
    });

    it('broken YAML, also as events', async () => {
      const broken = site('debug:\n        msg: {{ name }} x');
      expectMessage(await play(broken), 4, /site.yaml:5:\d+/, /quot/i);
      const events = parseEvents((await play(broken, ['--json'])).stdout);
      expect(events[1].diagnostic.range.start.line).to.equal(5);
      expect(events.at(-1).exit_code).to.equal(4);
    });

    it('a missing kubeconfig', async () => {
      expectMessage(await play(readNamespaces), 2, /kubeconfig/, /--sandbox/);
    });

    it('an unreachable server', async () => {
      const server = createServer().listen(0, '127.0.0.1');
      await new Promise((resolve) => server.once('listening', resolve));
      const url = `https://127.0.0.1:${(server.address() as any).port}`;
      await new Promise((resolve) => server.close(resolve));
      const run = await play({ 'site.yaml': readNamespaces, config: kubeconfig(url) }, [], {
        env: { KUBECONFIG: 'config' },
      });
      expectMessage(run, 2, new RegExp(url), /refused/i, /Check/);
    });

    it('a missing helm', async () => {
      const run = await play(site('helm_template: {chart_ref: repo/chart}'), [], { env: { PATH: tempFolder() } });
      expectMessage(run, 2, /helm/, /install/i);
    });
  });
});

describe('--list-tags', () => {
  it('lists the tags of tasks that never run unasked', async () => {
    const cwd = tempFolder({ 'site.yaml': '- hosts: localhost\n  tasks: [{debug: {}, tags: [never, x]}]\n' });
    expect((await runbook(['play', 'site.yaml', '--list-tags'], { cwd })).stdout).to.contain('TASK TAGS: [never, x]');
  });
});

describe('the output of a run', () => {
  it('is a whole stream under --json even for a wrong flag', async () => {
    const { code, stdout } = await runbook(['play', 'site.yaml', '--json', '--bogus']);
    expect(code).to.equal(1);
    expect(parseEvents(stdout)[1].diagnostic.summary).to.contain("unknown option '--bogus'");
  });

  it('keeps a warning in its place when both streams go to one slow reader', () => {
    const tasks = [{ debug: { msg: "{{ 'x' * 500000 }}" } }, { find: { paths: 'nope' } }, { command: 'touch done' }];
    const cwd = tempFolder({ 'site.yaml': JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]) });
    const script = '"$0" "$1" play site.yaml 2>&1 | { while [ ! -e done ]; do sleep 0.02; done; cat; }';
    const env = { PATH: process.env.PATH, HOME: cwd };
    const text = execFileSync('sh', ['-c', script, process.execPath, builtCommand()], { cwd, env, timeout: 30_000 });
    expect(text.toString()).to.match(/TASK \[find\] \*+\n\[WARNING\]/);
  });
});
