import { expect } from 'chai';
import { eventually, type TestCluster } from '../support/cluster.ts';
import { playTasks } from '../support/play.ts';
import { containerCluster, describeWithContainers, NODE_NAME } from './harness/cluster.ts';
import { idling, isReady, startPod } from './harness/pods.ts';

const NODE = `/api/v1/nodes/${NODE_NAME}`;

describeWithContainers('k8s_drain and k8s_taint', () => {
  let cluster: TestCluster;
  let namespace: string;
  const node = async () => (await cluster.get(NODE)).spec;
  const pods = async (role: string) =>
    (await cluster.get(`/api/v1/namespaces/${namespace}/pods?labelSelector=${namespace}=${role}`)).items;

  async function workload(plural: string, role: string, spec = {}) {
    const labels = { [namespace]: role };
    const template = { metadata: { labels }, spec: { containers: [idling('main')], ...spec } };
    const object = { metadata: { name: role }, spec: { selector: { matchLabels: labels }, template } };
    await cluster.send('POST', `/apis/apps/v1/namespaces/${namespace}/${plural}`, object);
    await eventually(async () => (await pods(role)).some(isReady));
  }

  before(async () => {
    cluster = await containerCluster();
    namespace = await cluster.namespace('drain');
    const bare = (name: string, container: object) =>
      startPod(cluster, { namespace, name, labels: { [namespace]: name } }, { containers: [container] });
    await Promise.all([
      workload('daemonsets', 'agent', { volumes: [{ name: 'cache', emptyDir: {} }] }),
      workload('statefulsets', 'scratch', { volumes: [{ name: 'cache', emptyDir: {} }] }),
      workload('deployments', 'guarded'),
      bare('bare', idling('main')),
      bare('stubborn', { name: 'main', image: 'busybox', command: ['sleep', '9999'] }),
    ]);
  });

  afterEach(() => cluster.send('PATCH', NODE, { spec: { unschedulable: null, taints: null } }));

  async function run(module: string, args: object, options = {}) {
    const played = await playTasks([{ name: 'it', [module]: { name: NODE_NAME, ...args } }], {
      env: cluster.env,
      ...options,
    });
    return { ...played, ...played.task('it') };
  }
  const drain = (roles: string, delete_options = {}, options = {}) =>
    run('k8s_drain', { pod_selectors: [`${namespace} in (${roles})`], delete_options }, options);
  const taint = (taints: object[], args = {}, options = {}) => run('k8s_taint', { taints, ...args }, options);
  const everything = { force: true, ignore_daemonsets: true, delete_emptydir_data: true, wait_timeout: 0 };

  it('cordons and uncordons once', async () => {
    for (const [state, unschedulable] of [
      ['cordon', true],
      ['uncordon', undefined],
    ]) {
      expect((await run('k8s_drain', { state })).status).to.equal('changed');
      expect((await run('k8s_drain', { state })).status).to.equal('ok');
      expect((await node()).unschedulable).to.equal(unschedulable);
    }
  });

  it('refuses a drain that would lose something, names every cause, and changes nothing', async () => {
    const { result, events } = await drain('agent,scratch,bare');
    expect(result.msg)
      .to.include(`(use option force set to yes): ${namespace}/bare.`)
      .and.include(`cannot delete Pods with local storage: ${namespace}/scratch-0.`)
      .and.include('cannot delete DaemonSet-managed Pods');
    expect(events.map(({ type }) => type)).to.not.include('apply_start');
    expect((await node()).unschedulable).to.be.undefined;
  });

  it('previews a drain', async () => {
    for (const disable_eviction of [false, true]) {
      const { result } = await drain('agent,scratch,bare', { ...everything, disable_eviction }, { check: true });
      expect(result).to.include({
        changed: true,
        result: `node ${NODE_NAME} marked unschedulable. 2 Pod(s) deleted from node.`,
      });
    }
    expect((await pods('bare'))[0].metadata.deletionTimestamp).to.be.undefined;
    expect((await node()).unschedulable).to.be.undefined;
  });

  it('evicts pods and waits for them, though a StatefulSet reuses the name, and leaves daemons', async () => {
    const [[stateful], [daemon]] = [await pods('scratch'), await pods('agent')];
    const { status, warnings } = await drain('agent,scratch,bare', everything);
    expect(status).to.equal('changed');
    expect(warnings.join('\n')).to.include('Ignoring DaemonSet-managed Pods');
    expect(await pods('bare')).to.be.empty;
    expect((await pods('scratch')).map(({ metadata }) => metadata.uid)).to.not.include(stateful.metadata.uid);
    expect((await pods('agent'))[0].metadata)
      .to.include({ uid: daemon.metadata.uid })
      .and.not.have.property('deletionTimestamp');
    expect((await drain('agent,scratch,bare', everything)).status).to.equal('ok');
  });

  it('respects a disruption budget unless eviction is off, and reports the cordon that it made', async () => {
    const budgets = `/apis/policy/v1/namespaces/${namespace}/poddisruptionbudgets`;
    const spec = { minAvailable: 1, selector: { matchLabels: { [namespace]: 'guarded' } } };
    await cluster.send('POST', budgets, { metadata: { name: 'guarded' }, spec });
    await eventually(async () => (await cluster.get(`${budgets}/guarded`)).status.currentHealthy === 1);
    const { result } = await drain('guarded');
    expect(result).to.include({ failed: true, changed: true });
    expect(result.msg).to.include("would violate the pod's disruption budget");
    expect((await drain('guarded', { disable_eviction: true })).result.result).to.include('1 Pod(s) deleted');
  });

  it('warns when a pod outlasts the wait, and hastens it only with a shorter grace period', async () => {
    const { warnings } = await drain('stubborn', { force: true, wait_timeout: 1 });
    expect(warnings).to.include('timeout reached while pods were still running.');
    expect((await drain('stubborn')).status).to.equal('ok');
    expect((await drain('stubborn', { terminate_grace_period: 0, wait_timeout: 20 })).status).to.equal('changed');
    expect(await pods('stubborn')).to.be.empty;
  });

  it('adds, updates, replaces and removes taints', async () => {
    const [a, b, softB] = [
      { key: 'a', effect: 'NoSchedule' },
      { key: 'b', effect: 'NoSchedule' },
      { key: 'b', effect: 'PreferNoSchedule' },
    ];
    const steps: [object[], object, object[] | undefined][] = [
      [[a, b], {}, [a, b]],
      [[{ ...a, value: '1' }, softB], {}, [{ ...a, value: '1' }, b, softB]],
      [[b, softB], { replace: true }, [b, softB]],
      [[{ key: 'b' }], { state: 'absent' }, undefined],
    ];
    for (const [taints, args, expected] of steps) {
      const before = (await node()).taints;
      expect((await taint(taints, args, { check: true })).status).to.equal('changed');
      expect((await node()).taints).to.deep.equal(before);
      expect([(await taint(taints, args)).status, (await taint(taints, args)).status]).to.deep.equal(['changed', 'ok']);
      expect((await node()).taints).to.deep.equal(expected);
    }
  });

  it('loses no taint when several tasks write at once', async () => {
    const keys = ['w', 'x', 'y', 'z'];
    await Promise.all(keys.map((key) => taint([{ key, effect: 'NoSchedule' }])));
    expect((await node()).taints.map(({ key }) => key)).to.have.members(keys);
  });
});
