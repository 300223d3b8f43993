import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect } from 'chai';
import { runProcess } from '../../module_utils/process.ts';
import { eventually } from '../support/cluster.ts';
import { runbook, startRunbook } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';
import { playTasks, succeeded, type TestPlayOptions } from '../support/play.ts';
import { toolFolder, toolPath } from '../support/tools.ts';
import { entriesOf, fixtures, isRunning } from './support.ts';

describe('a playbook with Python in it', () => {
  let cwd: string;
  let env: Record<string, string>;
  const play = (tasks: unknown[], options: TestPlayOptions = {}) =>
    playTasks(tasks, { cwd, ...options, env: { ...env, ...options.env } });
  const write = (tasks: unknown[]) =>
    writeFileSync(join(cwd, 'play.yaml'), JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]));

  before(async () => {
    cwd = join(fixtures(), 'project');
    // With no interpreter named, it is found from ansible-playbook.
    env = {
      RUNBOOK_PYTHON: '',
      PATH: [await toolFolder('ansible'), process.env.PATH].join(delimiter),
      XDG_CACHE_HOME: tempFolder(),
    };
  });

  it('fails only the task whose Python crashes, and has its traceback under -v', async () => {
    const crashes = [
      { misbehave: { how: 'raise' } },
      { misbehave: { how: 'die' } },
      { stamp: { die: true } },
      { debug: { msg: '{{ 1 | refuse }}' } },
    ];
    const run = succeeded(
      await play([...crashes.map((task) => ({ ...task, ignore_errors: true })), { greet: { name: 'x' } }], {
        verbosity: 1,
      }),
    );
    expect(run.tasks.map(({ status }) => status)).to.eql(['failed', 'failed', 'failed', 'failed', 'ok']);
    expect(
      run.tasks
        .slice(0, 4)
        .map(({ result }) => result.msg)
        .join('\n'),
    ).to.match(/out of luck\n.*exited with 3\n.*ended unexpectedly\n.*not this one/);
    expect(run.text).to.include('Traceback');
    expect((await play([crashes[0]])).text)
      .to.include('out of luck')
      .and.not.include('Traceback');
  });

  it('masks what a module calls no_log, and what Python decrypts', async () => {
    const vaulted = /hidden: !vault \|\n((?: +\S+\n)+)/.exec(readFileSync(join(cwd, 'site.yaml'), 'utf8'))![1]!;
    writeFileSync(join(cwd, 'roles/own/files/locked.txt'), vaulted.replace(/^ +/gm, ''));
    const lookup =
      'from ansible.plugins.lookup import LookupBase\nclass LookupModule(LookupBase):\n    def run(self, terms, variables=None):\n        return [open(self._loader.get_real_file(terms[0])).read()]\n';
    const tasks = [
      { greet: { name: 'x', token: 'a-token-of-mine' } },
      { debug: { msg: "a-token-of-mine {{ lookup('unlock', 'roles/own/files/locked.txt') }}" } },
    ];
    const options = {
      files: { 'lookup_plugins/unlock.py': lookup },
      vaultPasswordFiles: ['vault-password.txt'],
      verbosity: 3,
    };
    const run = succeeded(await play(tasks, options));
    expect(run.tasks[1]!.result.msg).to.equal('a-token-of-mine kept-in-the-vault');
    expect(run.text + JSON.stringify(run.events)).to.not.match(/a-token-of-mine|kept-in-the-vault/);
  });

  it('lets no fact from a module choose how its host is reached', async () => {
    const run = succeeded(await play([{ misbehave: { how: 'redirect' } }, { greet: { name: 'x' } }]));
    expect(run.warnings).to.have.length(2);
  });

  it("keeps a module's temporary files in remote_tmp", async () => {
    const module = `from ansible.module_utils.basic import AnsibleModule\nmodule = AnsibleModule({})\nmodule.exit_json(folder=module.tmpdir)\n`;
    const [configured, given] = [tempFolder(), tempFolder()];
    const run = await play([{ where: {} }, { where: {}, vars: { ansible_remote_tmp: given } }], {
      files: { 'library/where.py': module },
      env: { ANSIBLE_REMOTE_TEMP: configured },
    });
    expect(succeeded(run).tasks.map(({ result }) => dirname(result.folder))).to.eql([configured, given]);
    expect([...entriesOf(configured), ...entriesOf(given)]).to.eql([]);
  });

  it('shows an action plugin this machine under each of its names, and has the traceback of its crash', async () => {
    const plugin = `from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        name = self._task.args['name']
        return {'connection': task_vars['hostvars'].get(name)['ansible_connection']}
`;
    const tasks = [{ peek: { name: '127.0.0.1' } }, { peek: { name: '::1' } }, { peek: {}, ignore_errors: true }];
    const run = succeeded(await play(tasks, { files: { 'action_plugins/peek.py': plugin }, verbosity: 1 }));
    expect(run.tasks.map(({ result }) => result.connection)).to.eql(['local', 'local', undefined]);
    expect(run.text).to.match(/peek\.py", line 4/);
  });

  it("reads an inventory plugin's settings as JSON, or after a byte-order mark", async () => {
    const files = {
      'a.yml': '\uFEFFplugin: counted\r\nnames: [one]\r\n',
      'b.yml': '{"plugin": "counted", "names": ["two"]}',
    };
    const hostsOf = async (file: string) =>
      succeeded(await play([{ debug: { var: 'groups.all' } }], { files, inventory: [file] })).tasks[0]!.result[
        'groups.all'
      ];
    expect([await hostsOf('a.yml'), await hostsOf('b.yml')]).to.eql([['one'], ['two']]);
  });

  it("reads an inventory plugin's settings from a vault file", async () => {
    const folder = tempFolder({ 'hosts.yml': 'plugin: counted\nnames: [one]\n', password: 'open sesame' });
    const [file, password] = [join(folder, 'hosts.yml'), join(folder, 'password')];
    await runProcess(await toolPath('ansible', 'ansible-vault'), ['encrypt', '--vault-password-file', password, file], {
      env: { HOME: folder, LC_ALL: 'C.UTF-8' },
    });
    expect(readFileSync(file, 'utf8')).to.contain('$ANSIBLE_VAULT');
    const tasks = [{ assert: { that: "groups.all == ['o' ~ 'ne']" } }];
    succeeded(await play(tasks, { inventory: [file], vaultPasswordFiles: [password] }));
  });

  it('runs nothing for real in a plan', async () => {
    const out = tempFolder();
    const tasks = [
      { greet: { name: 'x', path: join(out, 'a') }, check_mode: false },
      { old_style: { path: join(out, 'b') } },
      { stamp: { touch: join(out, 'c') } },
      { misbehave: { how: 'sleep', path: join(out, 'd') } },
    ];
    const run = succeeded(await play(tasks, { plan: true, check: true }));
    expect(run.tasks.map(({ result }) => [result.changed, result.unknown])).to.eql([
      [true, undefined],
      [true, true],
      [true, true],
      [true, true],
    ]);
    expect(entriesOf(out)).to.eql([]);
  });

  it('says once what is not installed, before the first task, with the command that installs it', async () => {
    const missing = { 'absent.things.module': {} };
    const run = await play([
      { copy: { dest: 'made', content: '' } },
      missing,
      missing,
      { debug: { msg: '{{ 1 | absent.things.filter }}' } },
    ]);
    expect([run.code, existsSync(join(cwd, 'made'))]).to.eql([4, false]);
    expect(run.errors).to.have.length(2);
    expect(run.text).to.include('ansible-galaxy collection install absent.things');
  });

  it("starts no Python for native modules, and takes Ansible's when told to", async () => {
    const tasks = [{ stat: { path: '/' }, collections: ['kubernetes.core'] }, { debug: { msg: '{{ 1 | string }}' } }];
    succeeded(await playTasks(tasks, { env: { RUNBOOK_PYTHON: '/no/such/python' } }));
    const forced = await playTasks(tasks, {
      env: { RUNBOOK_PYTHON: '/no/such/python', RUNBOOK_PYTHON_MODULES: 'stat' },
    });
    expect(forced.errors.join()).to.include('Could not start Ansible with /no/such/python');
    expect(
      succeeded(await play([{ 'ansible.builtin.stat': { path: '/' } }], { pythonModules: ['stat'] })).tasks[0]!.result
        .stat.isdir,
    ).to.equal(true);
  });

  it('builds a module again when a file that it imports has changed', async () => {
    const text = async (files = {}) =>
      succeeded(await play([{ greet: { name: 'x' } }], { files })).tasks[0]!.result.text;
    expect(await text()).to.equal('Hello, x');
    expect(await text({ 'module_utils/words.py': 'def greeting(name):\n    return "Hi"\n' })).to.equal('Hi');
  });

  it('gives each module the module_utils that it was built with', async () => {
    const module =
      'from ansible.module_utils.basic import AnsibleModule\nfrom ansible.module_utils.edition import N\nAnsibleModule({}).exit_json(n=N)\n';
    const files = { 'library/first.py': module, 'library/second.py': module, 'module_utils/edition.py': 'N = 1\n' };
    const edit = { copy: { dest: 'module_utils/edition.py', content: 'N = 2\n' } };
    const run = succeeded(await play([{ first: {} }, edit, { second: {}, loop: [1, 2, 3] }], { files }));
    expect([run.tasks[0]!.result.n, ...run.tasks[2]!.items.map(({ result }) => result.n)]).to.eql([1, 2, 2, 2]);
  });

  it("takes no module of the project's for the debug that may show a secret", async () => {
    const run = await playTasks([{ debug: {} }, { 'ansible.builtin.debug': {} }], {
      env,
      files: {
        'library/debug.py': 'from ansible.module_utils.basic import AnsibleModule\nAnsibleModule({}).exit_json()\n',
      },
    });
    const started = succeeded(run).events.filter(({ type }) => type === 'task_start');
    expect(started.map(({ task }) => task.prints)).to.eql([undefined, true]);
  });

  for (const signal of ['SIGINT', 'SIGKILL'] as const) {
    it(`leaves no process or temporary file after ${signal}`, async () => {
      const [TMPDIR, pidFile] = [tempFolder(), join(tempFolder(), 'pid')];
      write([{ misbehave: { how: 'sleep', path: pidFile } }]);
      const { child, done } = startRunbook(['play', 'play.yaml'], { cwd, env: { ...env, TMPDIR } });
      const pid = await eventually(() => existsSync(pidFile) && Number(readFileSync(pidFile, 'utf8')));
      expect(entriesOf(TMPDIR)).to.not.eql([]);
      child.kill(signal);
      await done;
      await eventually(() => !isRunning(pid) && entriesOf(TMPDIR).length === 0, 20);
    });
  }

  it("is linted against its modules' docs, which `doc` shows", async () => {
    write([
      { greet: { nmae: 'x', mood: 'sad' } },
      { 'absent.things.module': {} },
      { debug: { msg: '{{ 1 | repeat }}' } },
    ]);
    const { stdout } = await runbook(['lint', 'play.yaml'], { cwd, env });
    for (const part of [
      "no option 'nmae'",
      'calm, glad',
      'missing required arguments: name',
      'not-installed',
      '3 tasks: 1 native, 1 through Python',
      '  the filter repeat (1 place)\n',
    ])
      expect(stdout).to.include(part);
    expect(stdout).to.not.include("'repeat'");
    expect((await runbook(['doc', 'ini_file'], { cwd, env })).stdout).to.match(
      /^community\.general\.ini_file[^]*section \(str\)/,
    );
  });
});
