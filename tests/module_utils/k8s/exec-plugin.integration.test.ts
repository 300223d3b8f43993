import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { eventually } from '../../support/cluster.ts';
import { builtCommand, startRunbook } from '../../support/command.ts';
import { tempFolder } from '../../support/folders.ts';
import { script } from '../../support/helm.ts';
import { listen } from '../../support/http-server.ts';
import { playTasks } from '../../support/play.ts';
import { needLinux, needProgram } from '../../support/skips.ts';
import { emptyApi, kubeconfigFor } from '../../support/stand-in-api.ts';

const grant = (token: string) => `printf '{"kind":"ExecCredential","status":{"token":"%s"}}' "${token}"`;
const HANG = 'trap "" TERM; sleep 300 & echo $! >pid; wait';

function hasEnded(cwd: string): boolean {
  const stat = `/proc/${readFileSync(join(cwd, 'pid'), 'utf8').trim()}/stat`;
  try {
    return readFileSync(stat, 'utf8').includes(') Z ');
  } catch {
    return true;
  }
}

describe('an exec credential plugin', () => {
  let api;
  let tokens: Set<string>;
  const task = (body: string, exec = {}, cluster = {}) => {
    const user = { exec: { apiVersion: 'client.authentication.k8s.io/v1', command: script(body), ...exec } };
    const kubeconfig = kubeconfigFor({ server: api.url, ...cluster }, user);
    return { k8s_info: { kind: 'Namespace', kubeconfig }, ignore_errors: true };
  };
  const project = (...tasks: object[]) =>
    tempFolder({ 'play.yaml': JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]) });

  before(async () => {
    api = await listen((request, response) => {
      tokens.add(request.headers.authorization?.replace('Bearer ', ''));
      emptyApi(request, response);
    });
  });
  beforeEach(() => (tokens = new Set()));
  after(() => api.close());

  for (const flags of [[], ['--json']]) {
    it(`has its prompt shown on stderr while it waits ${flags.join()}`, async () => {
      const cwd = project(
        task(`printf 'Enter QX7-42: ' >&2; until [ -e seen ]; do sleep 0.05; done; ${grant('made-up')}`),
      );
      const { output, done } = startRunbook(['play', 'play.yaml', ...flags], { cwd });
      await eventually(() => output.stderr.includes('Enter QX7-42')).finally(() =>
        writeFileSync(join(cwd, 'seen'), ''),
      );
      const { stdout } = await done;
      expect([...tokens]).to.deep.equal(['made-up']);
      if (flags.length > 0)
        for (const line of stdout.trim().split('\n')) expect(JSON.parse(line)).to.have.property('type');
    });
  }

  it('has the secrets in what it says masked', async () => {
    const env = [{ name: 'CLIENT_SECRET', value: 'planted-client-secret' }];
    const run = await playTasks([task(`echo "using $CLIENT_SECRET" >&2; ${grant('made-up')}`, { env })]);
    expect(run.text).to.include('using ').and.not.include('planted-client-secret');
  });

  it('finds stdin closed when there is no terminal, and is not run if it must have one', async () => {
    const run = await playTasks([
      task(`cat; ${grant('read-all')}`),
      task(grant('never'), { interactiveMode: 'Always' }),
    ]);
    expect([...tokens]).to.deep.equal(['read-all']);
    expect(run.tasks[1].result.msg).to.include('standard input is not a terminal');
  });

  it('reads the terminal unless its interactiveMode is Never', async () => {
    needLinux();
    const ask = `case $KUBERNETES_EXEC_INFO in *'"interactive":true'*) echo PIN? >&2;; esac; read pin; ${grant('pin-$pin')}`;
    const cwd = project(task(ask, { interactiveMode: 'Never' }), task(ask, { interactiveMode: 'IfAvailable' }));
    const command = `'${process.execPath}' '${builtCommand()}' play play.yaml`;
    const env = { PATH: process.env.PATH, HOME: cwd };
    const terminal = spawn(needProgram('script'), ['-qec', command, '/dev/null'], { cwd, env });
    terminal.stdout.on('data', (text) => String(text).includes('PIN?') && terminal.stdin.write('1234\n'));
    await once(terminal, 'close');
    expect([...tokens]).to.deep.equal(['pin-', 'pin-1234']);
  });

  it('may answer in YAML, and must give a token or a whole certificate', async () => {
    const run = await playTasks([
      task('printf "status:\\n  token: from-yaml\\n  expirationTimestamp: 2999-01-01T00:00:00Z\\n"'),
      task(`printf '{\\n\\t"status": {\\n\\t\\t"token": "with-tabs"\\n\\t}\\n}'`),
      task(`echo '{"status":{}}'`),
      task(`echo '{"status":{"clientKeyData":"key"}}'`),
      task(`echo '{"status": planted-token'`),
    ]);
    expect([...tokens]).to.deep.equal(['from-yaml', 'with-tabs']);
    expect(run.tasks.slice(2).map(({ result }) => result.msg.split('failed: ')[1])).to.deep.equal([
      'it did not print an ExecCredential with a token or a certificate',
      'it gave only one of a certificate and its key',
      'it did not print an ExecCredential',
    ]);
  });

  it('is told all about the cluster on request', async () => {
    const cluster = { 'tls-server-name': 'api.example.test', 'proxy-url': api.url };
    const { cwd } = await playTasks([
      task('echo "$KUBERNETES_EXEC_INFO" >info', { provideClusterInfo: true }, cluster),
    ]);
    const { spec } = JSON.parse(readFileSync(join(cwd, 'info'), 'utf8'));
    expect(spec).to.deep.equal({ interactive: false, cluster: { server: api.url, ...cluster } });
  });

  it("gets the run's environment and the task's, and not the process's", async () => {
    process.env.ONLY_OUTSIDE = 'leak';
    const tasks = [{ ...task(grant('$OF_RUN-$OF_TASK-$ONLY_OUTSIDE')), environment: { OF_TASK: 'task' } }];
    await playTasks(tasks, { env: { OF_RUN: 'run' } }).finally(() => delete process.env.ONLY_OUTSIDE);
    expect([...tokens]).to.deep.equal(['run-task-']);
  });

  it("is ended by the task's timeout, and run afresh for the next task", async () => {
    needLinux();
    const once = task(`if [ -e pid ]; then ${grant('second')}; else echo $$ >pid; trap "" TERM; exec sleep 300; fi`);
    const run = await playTasks([{ ...once, timeout: 1 }, once]);
    expect(run.tasks.map(({ status }) => status)).to.deep.equal(['failed', 'ok']);
    await eventually(() => hasEnded(run.cwd));
  });

  it('is ended by an interrupt, with what it started', async () => {
    needLinux();
    const cwd = project(task(HANG));
    // With no terminal, as in CI.
    const options = { cwd, env: { PATH: process.env.PATH, HOME: cwd }, detached: true, stdio: 'ignore' } as const;
    const child = spawn(process.execPath, [builtCommand(), 'play', 'play.yaml'], options);
    await eventually(() => existsSync(join(cwd, 'pid')) && readFileSync(join(cwd, 'pid')).length);
    child.kill('SIGINT');
    expect(await once(child, 'exit')).to.deep.equal([99, null]);
    await eventually(() => hasEnded(cwd));
  });
});
