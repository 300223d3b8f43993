import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'chai';
import { compareRuns } from '../ansible/compare.ts';
import { runAnsible, runRunbook } from '../ansible/run.ts';
import { eventually } from '../support/cluster.ts';
import { builtCommand, runbook, startRunbook } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';
import { play, succeeded, type TestPlayOptions } from '../support/play.ts';
import { freePort, PASSWORD, type SshHosts, startSshHosts } from '../support/ssh-hosts.ts';
import { toolPath } from '../support/tools.ts';
import { entriesOf, fixtures, isRunning, playIn } from './support.ts';

/** Without the random name of the run's scratch folder. */
function filesBelow(folder: string, scratch: string) {
  return entriesOf(folder)
    .map((name) => {
      const path = join(folder, name);
      const stats = statSync(path);
      const content = stats.isFile() && readFileSync(path, 'utf8');
      return [name.replaceAll(basename(scratch), 'scratch'), stats.mode.toString(8), stats.uid, content].join(' ');
    })
    .toSorted();
}

describe('hosts over SSH', function () {
  this.timeout(600_000);
  let hosts: SshHosts;
  let env: Record<string, string>;
  const playbook = (pattern: string, tasks: unknown[], more = {}) =>
    `${JSON.stringify([{ hosts: pattern, gather_facts: false, tasks, ...more }])}\n`;
  const on = (pattern: string, tasks: unknown[], options: TestPlayOptions = {}) =>
    play(playbook(pattern, tasks), { inventory: [hosts.inventory], ...options, env: { ...env, ...options.env } });
  const whoami = (more = {}) => ({ command: 'id -un', ...more });

  before(async () => {
    hosts = await startSshHosts(5);
    env = {
      RUNBOOK_PYTHON: await toolPath('ansible', 'python'),
      ANSIBLE_SSH_EXECUTABLE: 'ssh',
      XDG_CACHE_HOME: tempFolder(),
    };
  });
  after(() => hosts?.stop());

  it('give the same results and files as under Ansible', async () => {
    const common = {
      ANSIBLE_PYTHON_INTERPRETER: 'auto_silent',
      ANSIBLE_SSH_ARGS: '-o ControlMaster=auto -o ControlPersist=3s',
    };
    const options = { cwd: fixtures(), args: ['-i', hosts.inventory] };
    const [ansible, ours] = await Promise.all([
      playIn(runAnsible, 'hosts.yaml', { ...options, env: { ...common, ANSIBLE_REMOTE_TEMP: '~/.ansible/tmp' } }),
      playIn(runRunbook, 'hosts.yaml', { ...options, env: { ...env, ...common } }),
    ]);
    const varies = [{ task: '*', paths: ['src', 'stderr', 'stderr_lines'] }];
    expect(compareRuns(ansible, ours, { varies })).to.eql([]);
    expect(ours.recap).to.eql(ansible.recap);
    expect(filesBelow(ours.scratch, ours.scratch)).to.eql(filesBelow(ansible.scratch, ansible.scratch));
    for (const node of hosts.nodes) {
      const made = ({ scratch }: typeof ours) => filesBelow(join(hosts.folder, node, basename(scratch)), scratch);
      expect(made(ours)).to.eql(made(ansible)).and.have.length.above(4);
    }
  });

  it('count one that cannot be reached, and go on with the others', async () => {
    const down = { ansible_port: `{{ ${await freePort()} if inventory_hostname == 'node2' else ${hosts.port} }}` };
    const tasks = [
      whoami({ vars: down, ignore_unreachable: true, register: 'first' }),
      { assert: { that: "(first is unreachable) == (inventory_hostname == 'node2')" } },
      { block: [whoami({ vars: down, ignore_errors: true })], rescue: [{ debug: {} }] },
      whoami(),
    ];
    const run = await on('node1,node2', tasks);
    expect(run.code).to.equal(4);
    expect(run.recap.node1).to.include({ ok: 4, unreachable: 0 });
    expect(run.recap.node2).to.include({ ok: 2, ignored: 1, unreachable: 1, failed: 0, rescued: 0 });
    expect(run.text).to.include('UNREACHABLE!').and.include('Failed to connect to the host via ssh');
  });

  it('never get a task again when its connection drops', async () => {
    const tasks = [
      { shell: 'echo ran >> drops; kill -9 $PPID', retries: 3, delay: 0, ignore_unreachable: true },
      { command: 'cat drops' },
    ];
    const run = succeeded(await on('node3', tasks, { env: { ANSIBLE_SSH_RETRIES: '3' } }));
    expect(run.tasks[0]!.result).to.include({ unreachable: true });
    expect(run.tasks[1]!.result.stdout).to.equal('ran');
  });

  it('need no Python for raw and script, and no Ansible for command', async () => {
    const vars = { ansible_python_interpreter: '/no/python' };
    const tasks = [
      { raw: 'echo up', vars },
      { script: 'hello.sh', vars },
      { ping: {}, vars, ignore_errors: true },
      whoami(),
    ];
    const run = succeeded(
      await on('node1', tasks, { files: { 'hello.sh': '#!/bin/sh\necho hello' }, env: { RUNBOOK_PYTHON: 'none' } }),
    );
    expect(run.tasks.map(({ result }) => result.stdout ?? result.msg)).to.eql([
      'up\r\n',
      'hello\r\n',
      "The Python /no/python was not found on 'node1'",
      'node1',
    ]);
    const refused = await on('node1,node2', [whoami(), { stat: { path: '/' } }], { env: { RUNBOOK_PYTHON: 'none' } });
    expect([refused.code, refused.tasks, refused.errors.length]).to.eql([4, [], 1]);
  });

  it('take no name for an option or a command', async () => {
    const made = join(tempFolder(), 'made');
    const values = [`-oProxyCommand=touch ${made}`, `127.0.0.1;touch ${made}`, `$(touch ${made})`];
    const tasks = ['ansible_host', 'ansible_user', 'ansible_become_user'].flatMap((name) =>
      values.map((value) =>
        whoami({
          become: true,
          vars: { [name === 'ansible_become_user' ? name : name.replace('_', '_ssh_')]: value },
          ignore_errors: true,
        }),
      ),
    );
    for (const RUNBOOK_NO_AGENT of ['', '1']) {
      const run = succeeded(await on('trusted', tasks, { env: { RUNBOOK_NO_AGENT } }));
      for (const { result } of run.tasks) expect(result.msg).to.match(/cannot be the (?:address|name) of/);
    }
    expect(existsSync(made)).to.equal(false);
  });

  it('stop their work at Ctrl-C', async () => {
    const cwd = tempFolder({ 'play.yaml': playbook('node4', [{ shell: 'echo $$ > pid; exec sleep 60' }]) });
    const { child, done } = startRunbook(['play', 'play.yaml', '-i', hosts.inventory], { cwd, env });
    const file = join(hosts.folder, 'node4/pid');
    const pid = await eventually(() => existsSync(file) && Number(readFileSync(file, 'utf8')));
    child.kill('SIGINT');
    expect((await done).code).to.equal(99);
    expect(isRunning(pid)).to.equal(false);
  });

  it('take their settings from flags and ansible.cfg', async () => {
    const cwd = tempFolder({
      'play.yaml': playbook('all', [whoami({ register: 'me' }), { assert: { that: "me.stdout == 'other'" } }]),
      'ansible.cfg': `[defaults]\nremote_port = ${hosts.port}\n`,
    });
    const flags = [
      '-i',
      '127.0.0.1,',
      '-c',
      'ssh',
      '-u',
      'asked',
      '--private-key',
      join(hosts.folder, 'key'),
      '-T',
      '20',
    ];
    const args = [
      'play',
      'play.yaml',
      ...flags,
      `--ssh-common-args=${hosts.sshArgs}`,
      '-b',
      '--become-user',
      'other',
      '-K',
    ];
    const { code, stdout, stderr } = await runbook(args, { cwd, env, input: `${PASSWORD}\n` });
    expect(code, stdout + stderr).to.equal(0);
  });

  it('log in with a password, and again after a reset', async () => {
    const login = { raw: 'echo $SSH_CLIENT' };
    const tasks = [login, login, { meta: 'reset_connection' }, login, { raw: 'cat /proc/[0-9]*/cmdline; true' }];
    const options = {
      files: { password: `${PASSWORD}\n` },
      connectionPasswordFile: 'password',
      sshExtraArgs: '-o PubkeyAuthentication=no',
      verbosity: 4,
    };
    const run = succeeded(await on('node1', tasks, options));
    const [first, second, , third, commands] = run.tasks.map(({ result }) => result.stdout);
    expect(first).to.include('127.0.0.1').and.equal(second).and.not.equal(third);
    expect(commands).to.include('ssh').and.not.include('away pa');
    expect(run.text + JSON.stringify(run.events)).to.not.include('away pa');
    const refused = await on('node1', [login], { ...options, files: { password: 'not-this-one' } });
    expect(refused.recap.node1).to.include({ unreachable: 1 });
  });

  it('leave no master behind that ansible.cfg asks for', async () => {
    const sockets = tempFolder();
    const ANSIBLE_SSH_ARGS = `-o ControlMaster=auto -o ControlPersist=5s -o ControlPath=${sockets}/%r`;
    const login = { shell: 'echo $SSH_CLIENT' };
    const run = succeeded(
      await on('node1', [login, { meta: 'reset_connection' }, login], { env: { ANSIBLE_SSH_ARGS } }),
    );
    expect(run.tasks[0]!.result.stdout).to.not.equal(run.tasks[2]!.result.stdout);
    expect(entriesOf(sockets)).to.eql([]);
  });

  it('are waited for, and logged in to again, after `reboot`', async () => {
    // The account has no rights, and nothing restarts: a file stands for the time of the boot.
    const reboot = {
      reboot_command: "/bin/sh -c 'echo second > boot'",
      boot_time_command: 'cat boot',
      reboot_timeout: 60,
    };
    const tasks = [{ shell: 'echo first > boot; echo $SSH_CLIENT' }, { reboot }, { shell: 'echo $SSH_CLIENT' }];
    const [earlier, rebooted, later] = succeeded(await on('node5', tasks)).tasks.map(({ result }) => result);
    expect(rebooted).to.include({ changed: true, rebooted: true });
    expect(later.stdout).to.not.equal(earlier.stdout);
  });

  describe('become', () => {
    const said = (run: Awaited<ReturnType<typeof on>>) =>
      run.tasks.map(({ result }) => result.stdout?.trim() ?? result.msg);

    it('works by sudo, with and without a password, and where it needs a terminal', async () => {
      const tasks = [
        whoami({ become: true }),
        whoami({ become: true, become_user: 'other' }),
        { raw: 'id -un', become: true },
        whoami(),
      ];
      for (const user of ['trusted', 'asked']) {
        const run = succeeded(await on(user, tasks, { extraVars: { ansible_become_password: PASSWORD } }));
        expect(said(run)).to.eql(['root', 'other', 'root', user]);
      }
      expect(said(succeeded(await on('picky', [whoami({ become: true })])))).to.eql(['root']);
    });

    it('works by su, and owns what it copies', async () => {
      const become = { become: true, become_method: 'su', become_user: 'other' };
      const tasks = [whoami(become), { copy: { dest: '~/copied', content: 'x' }, ...become }];
      const run = succeeded(await on('node1', tasks, { extraVars: { ansible_become_password: PASSWORD } }));
      expect([said(run)[0], run.tasks[1]!.result.owner]).to.eql(['other', 'other']);
    });

    it('says when the password is missing or wrong', async () => {
      const tasks = ['sudo', 'su'].flatMap((become_method) =>
        [{}, { ansible_become_password: 'not-this-one' }].map((vars) =>
          whoami({ become: true, become_user: 'other', become_method, vars, ignore_errors: true }),
        ),
      );
      expect(said(await on('asked', tasks))).to.eql([
        'Missing sudo password',
        'Incorrect sudo password',
        'Missing su password',
        'Incorrect su password',
      ]);
    });

    it('keeps the password out of arguments and output', async () => {
      const tasks = [
        { shell: 'cat /proc/[0-9]*/cmdline; true', become: true },
        { debug: { var: 'ansible_become_password' } },
      ];
      const run = succeeded(
        await on('asked', tasks, { extraVars: { ansible_become_password: PASSWORD }, verbosity: 4 }),
      );
      expect(run.tasks[0]!.result.stdout).to.include('sudo').and.not.include('away pa');
      expect(run.text + JSON.stringify(run.events)).to.not.include('away pa');
    });

    it('works on this machine too', () => {
      const tasks = ['sudo', 'su'].flatMap((become_method) => [
        whoami({ become: true, become_user: 'other', become_method, register: 'me' }),
        { assert: { that: "me.stdout == 'other'" } },
      ]);
      const cwd = tempFolder();
      writeFileSync(join(cwd, 'play.yaml'), playbook('localhost', tasks));
      const [program, ...args] = [...hosts.inside, process.execPath, builtCommand(), 'play', join(cwd, 'play.yaml')];
      const output = execFileSync(program!, args, {
        env: { PATH: '/run/bin:/usr/bin:/bin', HOME: cwd },
        encoding: 'utf8',
      });
      expect(output).to.include('ok=4');
    });
  });
});
