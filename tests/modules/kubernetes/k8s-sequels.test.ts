import { expect } from 'chai';
import { uniqueName } from '../../support/cluster.ts';
import { configMap, container, deployment, job, NOWHERE, service, useBench } from '../../support/manifests.ts';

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

  it('finds no pods of a Deployment that it has just deleted', async () => {
    const definition = deployment('web', { replicas: 2 }, NOWHERE);
    const { results } = await bench.run([
      { k8s: { definition } },
      { k8s_info: { kind: 'Pod' } },
      { k8s: { definition, state: 'absent' } },
      { k8s_info: { kind: 'Pod' } },
    ]);
    expect([results[1].resources.length, results[3].resources.length]).to.deep.equal([2, 0]);
  });

  it('starts a command only once the pods of a new Deployment exist', async () => {
    const script =
      'fetch(process.argv[1]).then((reply) => reply.json()).then(({ items }) => console.log(items.length))';
    const { results } = await bench.run([
      { k8s: { definition: deployment('web', { replicas: 8 }, NOWHERE) } },
      { command: { argv: [process.execPath, '-e', script, bench.proxy.url + bench.path('pods')] } },
    ]);
    expect(results[1].stdout).to.equal('8');
  });

  it('finds the endpoints of a new Service', async () => {
    const { results } = await bench.run([
      { k8s: { definition: service('web', [{ port: 80 }], { selector: { app: 'web' } }) } },
      { k8s_info: { kind: 'Endpoints', name: 'web' } },
    ]);
    expect(results[1].resources).to.have.length(1);
  });

  it('has a new quota counted before it goes on', async () => {
    const definition = { kind: 'ResourceQuota', metadata: { name: 'none' }, spec: { hard: { secrets: '0' } } };
    expect((await bench.k8s({ definition })).result.status.hard).to.deep.equal({ secrets: '0' });
  });

  it('lets another user in, and keeps that user out, as soon as a binding says so', async () => {
    const definition = {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'RoleBinding',
      metadata: { name: 'guest' },
      subjects: [{ kind: 'User', name: 'guest' }],
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
    };
    const visit = { k8s_info: { kind: 'Secret', impersonate_user: 'guest' } };
    const { tasks } = await bench.run([
      visit,
      { k8s: { definition } },
      visit,
      { k8s: { definition, state: 'absent' } },
      visit,
    ]);
    expect(tasks.map(({ status }) => status)).to.deep.equal(['failed', 'changed', 'ok', 'changed', 'failed']);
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

  it('scales what can be scaled in the manifest of an app', async () => {
    const definition = [service('web', [{ port: 80 }]), deployment('web', {}, NOWHERE)];
    await bench.k8s({ definition });
    const { results } = await bench.run([{ k8s_scale: { definition, replicas: 1, wait: false } }]);
    expect(results[0].result.spec.replicas).to.equal(1);
  });

  it('shows only the container that differs in a diff, and all of them for a new order', async () => {
    const withContainers = (...containers: object[]) => ({
      k8s: { definition: deployment('web', {}, { containers }) },
      diff: true,
    });
    const changed = container('b', { image: 'busybox:2' });
    const { results } = await bench.run([
      withContainers(container('a'), container('b')),
      withContainers(container('a'), changed),
      withContainers(changed, container('a')),
    ]);
    const [edited, reordered] = results.slice(1).map(({ diff }) => diff.after.spec.template.spec.containers);
    expect(edited).to.deep.equal([{ name: 'b', image: 'busybox:2' }]);
    expect(reordered.map(({ name }) => name)).to.deep.equal(['b', 'a']);
  });

  it('finds nothing, and warns, for a selector that the server refuses', async () => {
    const { results } = await bench.run([
      { k8s_info: { kind: 'ConfigMap', field_selectors: ['status.phase=Running'] } },
    ]);
    expect(results[0].resources).to.deep.equal([]);
    expect(results[0].warnings.join()).to.include('status.phase');
  });

  it('appends one hash however the kind is spelt', async () => {
    const task = (kind: string) => ({ k8s: { kind, name: 'a', definition: { data: { a: 'b' } }, append_hash: true } });
    const { results } = await bench.run([task('ConfigMap'), task('configmap')]);
    expect(results[1]).to.include({ changed: false, method: 'update' });
  });

  it('applies a map whose keys are numbers and words', async () => {
    const definition = '{kind: ConfigMap, metadata: {name: ports}, data: {9000: web, note: tcp}}';
    const { results } = await bench.run([{ k8s: { definition, apply: true } }, { k8s: { definition, apply: true } }]);
    expect(results.map(({ changed }) => changed)).to.deep.equal([true, false]);
  });

  it('leaves a repeated env name where it is on a rerun', async () => {
    const env = ['A', 'B', 'A'].map((name, index) => ({ name, value: `${index}` }));
    const containers = [container('main', { env, resources: { limits: { cpu: 0.5 } } })];
    await bench.k8s({ definition: deployment('web', {}, { containers }) });
    expect((await bench.k8s({ definition: deployment('web', {}, { containers }) })).changed).to.equal(false);
  });

  it('takes a conflict for "already there" where the kind cannot be read', async () => {
    bench.proxy.options.fault = ({ method, path }) =>
      method === 'GET' && path.endsWith('/once') ? { status: 405 } : undefined;
    const task = { k8s: { definition: configMap('once') } };
    const { tasks, warnings } = await bench.run([task, task]);
    expect(tasks.map(({ status }) => status)).to.deep.equal(['changed', 'ok']);
    expect(warnings.join()).to.include('409 Conflict');
  });

  it("spells a refusal's reason and code as the raw Status does", async () => {
    const { msg } = await bench.k8s({ definition: configMap('one', {}, { namespace: 'no-such-place' }) });
    expect(msg).to.include('"reason":"NotFound"').and.include('"code":404');
  });
});
