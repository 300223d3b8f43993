import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { runProcess } from '../../module_utils/process.ts';
import { sandboxesFolder } from '../../sandbox/setup.ts';
import { connect, eventually, sandboxEnv } from '../support/cluster.ts';
import { runbook, startRunbook } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';
import { needLinux } from '../support/skips.ts';

/** The processes that work in a folder, as every one of a sandbox's does. */
function processesIn(folder: string): { pid: number; program: string }[] {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const inside = /^\d+$/.test(pid) && readlinkSync(`/proc/${pid}/cwd`).startsWith(`${folder}/`);
      return inside ? [{ pid: Number(pid), program: readFileSync(`/proc/${pid}/comm`, 'utf8').trim() }] : [];
    } catch {
      return [];
    }
  });
}

const nothingLeftIn = (folder: string) =>
  eventually(() => processesIn(folder).length === 0 && readdirSync(folder).length === 0, 10);

async function runsAPod(kubeconfig: string, name: string) {
  const cluster = await connect(kubeconfig);
  const pods = '/api/v1/namespaces/default/pods';
  const pod = { metadata: { name }, spec: { nodeName: 'sandbox', containers: [{ name, image: 'app' }] } };
  await eventually(() => cluster.send('POST', pods, pod).catch(() => undefined));
  await eventually(async () => (await cluster.get(`${pods}/${name}`)).status.phase === 'Running');
}

describe('runbook sandbox', () => {
  before(needLinux);
  let env: Record<string, string>;
  let ups;
  const sandbox = (...args: string[]) => runbook(['sandbox', ...args], { env });
  const kubeconfigOf = (name: string) => join(sandboxesFolder(env), name, 'kubeconfig');

  before(async () => {
    env = { ...(await sandboxEnv()), XDG_STATE_HOME: join(tempFolder(), `Zoë's "long" folder ${'x'.repeat(100)}`) };
    // What a restart of the machine leaves behind.
    mkdirSync(join(sandboxesFolder(env), 'east/etcd'), { recursive: true });
    symlinkSync(
      (await runProcess('sh', ['-c', 'echo $$'], { env })).stdout.trim(),
      join(sandboxesFolder(env), 'east/running'),
    );
    ups = await Promise.all([sandbox('up'), sandbox('up'), sandbox('up', 'east')]);
  });

  it('starts one sandbox for each name, however many ask at once', () => {
    expect(
      ups.map(({ code }) => code),
      ups.map(({ stderr }) => stderr).join(''),
    ).to.deep.equal([0, 0, 0]);
    const [first, second, east] = ups.map(({ stdout }) => /https:\/\/127\.0\.0\.1:\d+/.exec(stdout)[0]);
    expect(first).to.equal(second).and.not.equal(east);
    expect(ups.filter(({ stdout }) => stdout.includes('already up'))).to.have.length(1);
  });

  it("keeps its credentials private, and writes nothing in the user's home", () => {
    const folder = dirname(kubeconfigOf('sandbox'));
    expect(statSync(folder).mode & 0o777).to.equal(0o700);
    for (const file of ['kubeconfig', 'tokens.csv', 'accounts.key', 'certs/apiserver.key']) {
      expect(statSync(join(folder, file)).mode & 0o777, file).to.equal(0o600);
    }
    expect(readdirSync(env.HOME)).to.be.empty;
  });

  it('prints an environment that aims a shell at it and at no other cluster', async () => {
    const aimedElsewhere = { ...env, K8S_AUTH_CONTEXT: 'production' };
    const { stdout } = await runbook(['sandbox', 'env', 'east'], { env: aimedElsewhere });
    const script = `${stdout}\necho "$KUBECONFIG,$K8S_AUTH_CONTEXT"; helm list -o json`;
    const shell = await runProcess('sh', ['-c', script], { env: aimedElsewhere });
    expect(shell.stdout).to.equal(`${kubeconfigOf('east')},\n[]\n`);
  });

  it('cleans up after its own process is killed, and leaves other sandboxes alone', async () => {
    const folder = dirname(kubeconfigOf('east'));
    const others = processesIn(sandboxesFolder(env)).length / 2;
    process.kill(Number(readlinkSync(join(folder, 'running'))), 'SIGKILL');
    await eventually(() => !existsSync(folder) && processesIn(sandboxesFolder(env)).length === others, 10);
    await runsAPod(kubeconfigOf('sandbox'), 'detached');
  });

  it('carries on after its API server has crashed', async () => {
    process.kill(processesIn(sandboxesFolder(env)).find(({ program }) => program === 'kube-apiserver').pid, 'SIGKILL');
    await runsAPod(kubeconfigOf('sandbox'), 'after-restart');
  });

  it('leaves nothing after down, and a second down has nothing to do', async () => {
    expect(await sandbox('down')).to.include({ code: 0, stdout: 'The sandbox and its data are removed.\n' });
    expect(readdirSync(sandboxesFolder(env))).to.be.empty;
    await nothingLeftIn(sandboxesFolder(env));
    expect(await sandbox('down')).to.include({ code: 0, stdout: "No sandbox named 'sandbox' is up.\n" });
  });

  it('says how to start a sandbox that is not up, and prints nothing to evaluate', async () => {
    const { code, stdout, stderr } = await sandbox('env', 'west');
    expect({ code, stdout }).to.deep.equal({ code: 1, stdout: '' });
    expect(stderr).to.include('runbook sandbox up west');
  });

  it('refuses a name that is a path', async () => {
    const { code, stderr } = await sandbox('down', '../other');
    expect(code).to.equal(1);
    expect(stderr).to.include("'../other' cannot name a sandbox");
  });

  it('tries another port when the chosen one was taken, three times at most', async () => {
    const tries = join(tempFolder(), 'tries');
    const refusing = `#!/bin/sh\necho try >> ${tries}; echo "bind: address already in use"; exit 1`;
    const bin = tempFolder({ 'kube-apiserver': refusing, 'kube-controller-manager': '', 'kube-scheduler': '' });
    for (const name of readdirSync(bin)) chmodSync(join(bin, name), 0o755);
    const { stderr } = await runbook(['sandbox', 'up'], { env: { ...env, PATH: `${bin}:${env.PATH}` } });
    expect(stderr).to.include('address already in use');
    expect(readFileSync(tries, 'utf8')).to.equal('try\n'.repeat(3));
  });

  it("shows a program's last words when it does not start, and cleans up", async () => {
    const bin = tempFolder({ etcd: '#!/bin/sh\necho "no space left on device"; exit 3' });
    chmodSync(join(bin, 'etcd'), 0o755);
    const { code, stderr } = await runbook(['sandbox', 'up'], { env: { ...env, PATH: `${bin}:${env.PATH}` } });
    expect(code).to.equal(1);
    expect(stderr).to.include('etcd ended with exit code 3').and.include('no space left on device');
    await nothingLeftIn(sandboxesFolder(env));
  });
});

describe('play --sandbox', () => {
  before(needLinux);
  async function play(tasks: object[]) {
    const TMPDIR = tempFolder();
    const cwd = tempFolder({ 'site.yaml': JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]) });
    const env = { ...(await sandboxEnv()), TMPDIR, KUBECONFIG: join(cwd, 'absent'), K8S_AUTH_CONTEXT: 'production' };
    return { TMPDIR, cwd, ...startRunbook(['play', 'site.yaml', '--sandbox'], { cwd, env }) };
  }

  it('sends every task to the sandbox, and leaves nothing when the run is killed', async () => {
    const nodes = { kind: 'Node' };
    const { child, output, TMPDIR } = await play([
      { k8s_info: nodes, register: 'plain' },
      { k8s_info: { ...nodes, kubeconfig: 'production.yaml', context: 'production' }, register: 'aimed' },
      { debug: { msg: 'nodes: {{ plain.resources[0].metadata.name }} {{ aimed.resources[0].metadata.name }}' } },
      { pause: { seconds: 100 } },
    ]);
    await eventually(() => output.stdout.includes('nodes: ') || child.exitCode !== null);
    const running = processesIn(TMPDIR).map(({ program }) => program);
    child.kill('SIGKILL');
    expect(output.stdout, output.stderr).to.include('nodes: sandbox sandbox');
    expect(running).to.include.members(['etcd', 'kube-apiserver', 'kube-scheduler']);
    await nothingLeftIn(TMPDIR);
  });

  it('has cleaned up by the time it exits, when interrupted while starting', async () => {
    const { child, done, TMPDIR } = await play([{ debug: {} }]);
    await eventually(() => processesIn(TMPDIR).some(({ program }) => program === 'kube-apiserver'));
    child.kill('SIGINT');
    expect((await done).code).to.equal(99);
    expect(readdirSync(TMPDIR)).to.be.empty;
    await nothingLeftIn(TMPDIR);
  });
});
