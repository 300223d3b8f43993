import { expect } from 'chai';
import type { TestCluster } from '../support/cluster.ts';
import { type Fault, startFaultProxy } from '../support/fault-proxy.ts';
import { playTasks, succeeded } from '../support/play.ts';
import { containerCluster, describeWithContainers } from './harness/cluster.ts';
import { idling, startPod } from './harness/pods.ts';

describeWithContainers('k8s_exec and k8s_log', () => {
  let cluster: TestCluster;
  let namespace: string;

  before(async () => {
    cluster = await containerCluster();
    namespace = await cluster.namespace('exec');
    const named = (name: string) =>
      idling(name, `echo ${name} 1; echo ${name} 2`, { env: [{ name: 'WHO', value: name }] });
    await startPod(
      cluster,
      { namespace, name: 'pair', labels: { app: 'pair' } },
      { containers: [named('a'), named('b')] },
    );
  });

  async function run(module: string, args: object, options = {}) {
    const played = await playTasks([{ name: 'it', [module]: { namespace, ...args } }], {
      env: cluster.env,
      ...options,
    });
    return { ...played, ...played.task('it') };
  }
  const exec = (command: string, args = {}, options = {}) =>
    run('k8s_exec', { pod: 'pair', command, ...args }, options);
  const log = async (args: object) => (await run('k8s_log', args)).result;

  it('runs in the first container unless another is named', async () => {
    expect((await exec(`sh -c 'echo $WHO'`)).result).to.deep.include({ changed: true, rc: 0, stdout_lines: ['a'] });
    expect((await exec(`sh -c 'echo $WHO'`, { container: 'b' })).result.stdout).to.equal('b\n');
  });

  it('passes each word on as it is, with no shell', async () => {
    const { result } = await exec(`printf '%s|' '$WHO; x' "a&b=c+d %41" é '' #`);
    expect(result.stdout).to.equal('$WHO; x|a&b=c+d %41|é||#|');
  });

  it('fails with the exit code and both outputs', async () => {
    const { status, result, events } = await exec(`sh -c 'echo out; echo err >&2; exit 3'`);
    expect(status).to.equal('failed');
    expect(result).to.include({ changed: true, rc: 3, return_code: 3, stdout: 'out\n', stderr: 'err\n' });
    expect(events.map(({ type }) => type)).to.include('provision_errored');
  });

  it('keeps a long output whole, across frames that split its characters', async () => {
    const { result } = await exec(`sh -c 'yes €€€€€€€€€€€€€€€€€€€€ | head -n 20000 | tr -d "\\n"'`);
    expect(result.stdout === '€'.repeat(400_000)).to.be.true;
  });

  it('streams a line before the command ends, and stops at an interrupt', async () => {
    const interrupt = new AbortController();
    const onEvent = (event) => event.type === 'provision_progress' && interrupt.abort();
    const { events, code } = await exec(`sh -c 'echo started; sleep 999'`, {}, { signal: interrupt.signal, onEvent });
    expect(events.find(({ type }) => type === 'provision_progress').hook.output).to.equal('started');
    expect(code).to.equal(99);
  });

  it('says why a command cannot start', async () => {
    expect((await exec('no-such-program')).result.msg).to.match(/^Failed to execute on pod pair .*not found in \$PATH/);
    expect((await exec('true', { pod: 'gone' })).result.msg).to.include('404 Not Found: pods "gone" not found');
    expect((await exec('true', { container: 'c' })).result.msg).to.include('container c is not valid for pod pair');
  });

  it('asks a busy server again, but never sends a command that may have started', async () => {
    const faults: Fault[] = [{ status: 429 }, { status: 503 }, 'reset'];
    const proxy = await startFaultProxy(cluster, { fault: () => faults.shift() });
    const { result } = await exec('true', { container: 'a', kubeconfig: proxy.kubeconfig }).finally(() =>
      proxy.close(),
    );
    expect(result.msg).to.include('Cannot reach the Kubernetes API');
    expect(proxy.requests).to.have.length(3);
  });

  it('runs nothing in check mode', async () => {
    expect((await exec('touch /tmp/ran', {}, { check: true })).status).to.equal('skipped');
    expect((await exec('test -e /tmp/ran')).result.rc).to.equal(1);
  });

  it('reads one container, the tail of it, or all containers', async () => {
    expect(await log({ name: 'pair', container: 'b' })).to.deep.include({ log_lines: ['b 1', 'b 2', ''] });
    expect((await log({ name: 'pair', container: 'a', tail_lines: 1, since_seconds: 600 })).log).to.equal('a 2\n');
    expect((await log({ label_selectors: ['app=pair'], all_containers: true })).log).to.equal('a 1\na 2\nb 1\nb 2\n');
    expect((await log({ name: 'pair' })).msg).to.include('a container name must be specified');
  });

  it('reads the log of a Job, and of the run before a restart', async () => {
    const crashOnce = idling(
      'main',
      'if [ ! -e /kept/ran ]; then touch /kept/ran; echo first; exit 1; fi; echo second',
      {
        volumeMounts: [{ name: 'kept', mountPath: '/kept' }],
      },
    );
    const spec = { containers: [crashOnce], volumes: [{ name: 'kept', emptyDir: {} }] };
    const restarted = (pod) => pod.status.containerStatuses?.[0].restartCount === 1;
    const template = {
      spec: { restartPolicy: 'Never', containers: [{ name: 'a', image: 'x', command: ['echo', 'done'] }] },
    };
    const job = { apiVersion: 'batch/v1', kind: 'Job', metadata: { namespace, name: 'once' }, spec: { template } };
    await Promise.all([
      startPod(cluster, { namespace, name: 'crashed' }, spec, restarted),
      playTasks([{ k8s: { definition: job, wait: true } }], { env: cluster.env }).then(succeeded),
    ]);
    expect((await log({ name: 'crashed', previous: true })).log).to.equal('first\n');
    expect((await log({ api_version: 'batch/v1', kind: 'Job', name: 'once' })).log).to.equal('done\n');
  });
});
