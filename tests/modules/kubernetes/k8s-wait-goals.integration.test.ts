import { expect } from 'chai';
import { eventually } from '../../support/cluster.ts';
import { configMap, container, deployment, lamps, service, useBench } from '../../support/manifests.ts';

describe('what a wait waits for', () => {
  const bench = useBench();
  const watching = () => eventually(() => bench.proxy.requests.some(({ query }) => query.has('watch')));
  const setStatus = (rest, status) => bench.cluster.send('PATCH', `${bench.path(rest)}/status`, { status });
  /** No kubelet reports on a pod of this node, so the test can. */
  const offNode = { nodeName: 'no-such-node', terminationGracePeriodSeconds: 30 };
  afterEach(() => bench.cluster.send('DELETE', `${bench.path('pods')}?gracePeriodSeconds=0`));

  it('a field, in k8s and in k8s_info', async () => {
    const definition = [configMap('a'), service('web', [{ port: 80 }], { type: 'LoadBalancer' })];
    // A sandbox gives an address by itself, but never a host name.
    const done = bench.k8s({
      definition,
      wait_for: { kind: 'Service', field: 'status.loadBalancer.ingress[0].hostname' },
    });
    await watching();
    await setStatus('services/web', {
      loadBalancer: { ingress: [{ ip: '192.0.2.1', hostname: 'shop.example.test' }] },
    });
    expect((await done).result.results[1].result.status.loadBalancer.ingress[0].ip).to.equal('192.0.2.1');

    const info = (wait_for, name = 'web') => ({ k8s_info: { kind: 'Service', name, wait_for, wait_timeout: 0 } });
    const { results } = await bench.run([
      info(['{.status.loadBalancer.ingress[0].ip}', { field: 'spec.ports[*].port', value: '80' }]),
      info({ field: 'spec.ports[?(@.protocol=="TCP")].port', value: 80 }),
      info({ field: 'spec.allocateLoadBalancerNodePorts', value: 'true' }),
      info({ field: 'spec.type', value: 'NodePort' }),
      info('metadata.annotations[example.test/x]'),
      info('spec', 'missing'),
      info('spec.type=NodePort'),
      info({ path: 'spec' }),
    ]);
    expect(results.slice(0, 3).map(({ resources }) => resources.length)).to.deep.equal([1, 1, 1]);
    const expected = [
      'spec.type is "LoadBalancer", not "NodePort"',
      'is not set',
      'did not appear',
      'is not the path',
      'path',
    ];
    for (const [index, text] of expected.entries()) expect(results[index + 3].msg).to.include(text);
  });

  it('k8s_info says when nothing came, and can ask for metadata alone', async () => {
    await bench.k8s({ definition: configMap('a', { key: 'value' }, { labels: { a: 'b' } }) });
    const run = await bench.run([
      { k8s_info: { kind: 'ConfigMap', name: 'never-made', wait: true, wait_timeout: 0 } },
      { k8s_info: { kind: 'ConfigMap', label_selectors: ['a=b'], metadata_only: true } },
      { k8s_info: { kind: 'ConfigMap', name: 'a', metadata_only: true, wait_for: 'data.key' } },
    ]);
    expect([run.results[0].failed, run.results[0].resources]).to.deep.equal([false, []]);
    expect(run.warnings.join()).to.include('never-made');
    for (const { resources } of run.results.slice(1))
      expect(resources[0]).to.have.keys('apiVersion', 'kind', 'metadata');
    expect(bench.proxy.requests.some(({ headers }) => headers.accept?.includes('PartialObjectMetadataList'))).to.equal(
      true,
    );
  });

  it('a condition only of the kinds that can have it', async () => {
    const wait = (definition, type) => ({ k8s: { definition, wait: true, wait_condition: { type }, wait_timeout: 1 } });
    const web = service('web', [{ port: 80 }]);
    const mixed = { k8s: { ...wait([web, configMap('a'), deployment('web')], 'Available').k8s, wait_timeout: 60 } };
    const run = await bench.run([mixed, wait(configMap('a'), 'Available'), wait(web, 'Provisioned')]);
    expect(run.tasks.map(({ status }) => status)).to.deep.equal(['changed', 'ok', 'failed']);
    expect(run.warnings).to.deep.equal(['wait_condition has no effect on a ConfigMap, which has no conditions']);
  });

  it('not for a pod that can never start, unless it is of an earlier template', async () => {
    const web = (image) =>
      deployment('web', { replicas: 1 }, { ...offNode, containers: [container('main', { image })] });
    const done = bench.k8s({ definition: web('Not:An:Image'), wait: true });
    const pod = await eventually(async () => (await bench.live('pods')).items[0]);
    const stuck = { name: 'main', image: 'Not:An:Image', imageID: '', ready: false, restartCount: 0 };
    await setStatus(`pods/${pod.metadata.name}`, {
      containerStatuses: [{ ...stuck, state: { waiting: { reason: 'InvalidImageName' } } }],
    });
    expect((await done).msg).to.match(/^Deployment \S+ failed: .*InvalidImageName/);
    const { results } = await bench.run([
      { k8s_info: { kind: 'Pod', name: pod.metadata.name, wait: true } },
      { k8s: { definition: web('busybox'), wait: true, wait_timeout: 2 } },
    ]);
    expect(results[0].msg).to.match(/after waiting for \d seconds.*InvalidImageName/);
    expect(results[1].msg).to.include('Timed out');
    await bench.cluster.send('DELETE', bench.path('deployments/web'));
  });

  it('a named pod that is ready in its grace period', async () => {
    await bench.cluster.send('POST', bench.path('pods'), {
      metadata: { name: 'slow' },
      spec: { ...offNode, containers: [container()] },
    });
    await setStatus('pods/slow', { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] });
    await bench.cluster.send('DELETE', bench.path('pods/slow'));
    const { results } = await bench.run([{ k8s_info: { kind: 'Pod', name: 'slow', wait: true, wait_timeout: 5 } }]);
    expect(results[0].resources[0].metadata).to.have.property('deletionTimestamp');
  });

  it('an earlier object, when a later one needs what that brings', async () => {
    const { crd, group, lamp } = lamps();
    const crds = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
    const done = bench.k8s({
      definition: [configMap('operator'), lamp('a')],
      wait_for: { kind: 'ConfigMap', field: 'data.up' },
    });
    await watching();
    await bench.cluster.send('POST', crds, crd);
    await eventually(() => bench.cluster.get(`/apis/${group}/v1`));
    await bench.cluster.send('PATCH', bench.path('configmaps/operator'), { data: { up: 'yes' } });
    const result = await done;
    await bench.cluster.send('DELETE', `${crds}/${crd.metadata.name}`);
    expect(
      result.result.results.map(({ changed }) => changed),
      result.msg,
    ).to.deep.equal([true, true]);
  });

  it('the new pods of k8s_restart', async () => {
    const labelled = (name, spec = {}) => ({ ...deployment(name, spec), metadata: { name, labels: { tier: name } } });
    await bench.k8s({
      definition: [labelled('web', { replicas: 1 }), labelled('idle'), labelled('held', { paused: true })],
      wait: true,
    });
    const restart = (args) => ({ k8s_restart: { namespace: bench.namespace, ...args } });
    const preview = await bench.run([restart({ name: 'web', wait: true })], { check: true, diff: true });
    expect(preview.results[0].diff.after.spec.template.metadata.annotations).to.have.keys(
      'kubectl.kubernetes.io/restartedAt',
    );
    const { results } = await bench.run([
      restart({ name: 'web', wait: true }),
      restart({ label_selectors: ['tier=idle'] }),
      restart({ label_selectors: ['tier=idle'] }),
      restart({ name: 'held' }),
      restart({ name: 'missing' }),
      restart({ label_selectors: [] }),
      restart({ kind: 'ReplicaSet', name: 'web' }),
    ]);
    expect(results[0].result.status).to.include({ observedGeneration: 2, updatedReplicas: 1, replicas: 1 });
    expect(
      results.slice(1, 3).map(({ resources }) => resources.map(({ metadata }) => metadata.generation)),
    ).to.deep.equal([[2], [3]]);
    const expected = ['is paused', 'not found', 'is empty', 'cannot be restarted'];
    for (const [index, text] of expected.entries()) expect(results[index + 3].msg).to.include(text);
  });
});
