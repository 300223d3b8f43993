import { expect } from 'chai';
import { uniqueName } from '../../support/cluster.ts';
import { configMap, deployment, job, NOWHERE, useBench } from '../../support/manifests.ts';

describe('k8s: a task right after a write', () => {
  const bench = useBench();

  it('finds the token of a new service account Secret', async () => {
    const metadata = { name: 'robot', annotations: { 'kubernetes.io/service-account.name': 'robot' } };
    const { results } = await bench.run([
      { k8s: { kind: 'ServiceAccount', name: 'robot' } },
      { k8s: { definition: { kind: 'Secret', type: 'kubernetes.io/service-account-token', metadata } } },
    ]);
    expect(results[1].result.data).to.include.keys('token', 'ca.crt');
  });

  it('finds the pods of a new Deployment', async () => {
    const { results } = await bench.run([
      { k8s: { definition: deployment('web', { replicas: 3 }, NOWHERE) } },
      { k8s_info: { kind: 'Pod' } },
    ]);
    expect(results[1].resources).to.have.length(3);
  });

  it('patches the default service account of a new namespace', async () => {
    const namespace = uniqueName('fresh');
    const definition = { imagePullSecrets: [{ name: 'registry' }] };
    const { results } = await bench.run([
      { k8s: { kind: 'Namespace', name: namespace } },
      { k8s: { kind: 'ServiceAccount', namespace, name: 'default', state: 'patched', definition } },
      { k8s: { kind: 'Namespace', name: namespace, state: 'absent' } },
    ]);
    expect(results[1].result).to.deep.include(definition);
  });

  it('creates a Job again that it has just deleted', async () => {
    const definition = job('migrate', {}, NOWHERE);
    const { results } = await bench.run([
      { k8s: { definition } },
      { k8s: { definition, state: 'absent' } },
      { k8s: { definition } },
    ]);
    expect(results[2]).to.include({ changed: true, method: 'create' });
  });

  it('holds back neither a write nor a read of something else', async () => {
    await bench.run([
      { k8s: { definition: deployment('one') } },
      { k8s: { definition: deployment('two') } },
      { k8s_info: { kind: 'Secret' } },
    ]);
    expect(
      bench.proxy.requests.filter(({ method, path }) => method === 'GET' && path.endsWith('/deployments')),
    ).to.deep.equal([]);
  });
});

describe('k8s: options in combination', () => {
  const bench = useBench();

  it('replaces under state patched with force, and still never creates', async () => {
    await bench.k8s({ definition: configMap('old', { a: '1', b: '2' }) });
    const definition = [configMap('old', { a: '3' }), configMap('new')];
    const [old, missing] = (await bench.k8s({ definition, state: 'patched', force: true })).result.results;
    expect([old.method, old.result.data, missing.changed]).to.deep.equal(['replace', { a: '3' }, false]);
  });

  it('warns of an option that the others leave without effect', async () => {
    const idle = { force: true, apply: true, delete_all: true, wait_condition: { type: 'Ready' } };
    expect((await bench.k8s({ kind: 'ConfigMap', name: 'one', ...idle })).warnings).to.deep.equal([
      'force has no effect with apply: true',
      'delete_all has no effect without state: absent',
      'delete_all has no effect with a name or a definition',
      'wait_condition has no effect without wait: true',
    ]);
  });

  it('lists the reply of a delete by selector even when one object matches', async () => {
    await bench.k8s({ definition: configMap('one', {}, { labels: { old: 'yes' } }) });
    const { result } = await bench.k8s({ kind: 'ConfigMap', state: 'absent', label_selectors: ['old'] });
    expect(result.map(({ details }) => details.name)).to.deep.equal(['one']);
  });

  it("spells a refusal's reason and code as the raw Status does", async () => {
    const { msg } = await bench.k8s({ definition: configMap('one', {}, { namespace: 'no-such-place' }) });
    expect(msg).to.include('"reason":"NotFound"').and.include('"code":404');
  });
});
