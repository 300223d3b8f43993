import { expect } from 'chai';
import { uniqueName } from '../../support/cluster.ts';
import {
  configMap,
  container,
  deployment,
  job,
  lamps,
  NOWHERE,
  secret,
  service,
  useBench,
} from '../../support/manifests.ts';

describe('k8s: what counts as a change', () => {
  const bench = useBench();
  const resources = { requests: { cpu: 0.5, memory: '1024Mi' } };
  const awkward = [
    deployment(
      'web',
      {},
      { containers: [container('main', { resources, env: [], ports: [{ containerPort: 80 }] })], hostNetwork: false },
    ),
    secret('login', { password: 'not-a-real-one' }),
    service('dns', [
      { name: 'tcp', port: 53 },
      { name: 'udp', port: 53, protocol: 'UDP' },
    ]),
    { ...configMap('empty', {}, { labels: {}, creationTimestamp: null }), surplus: 'dropped' },
    {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: { name: 'shut' },
      spec: { podSelector: {}, egress: [] },
    },
  ];
  const methods = { patch: {}, merge: { merge_type: 'merge' }, apply: { apply: true }, force: { force: true } };

  for (const [method, options] of Object.entries(methods)) {
    it(`finds none, and writes nothing, in defaults, quantities or stringData under ${method}`, async () => {
      expect((await bench.k8s({ definition: awkward, ...options })).changed).to.equal(true);
      bench.proxy.requests.length = 0;
      const again = await bench.run([{ k8s: { definition: awkward, ...options } }]);
      expect(again.results[0].result.results.map((each) => each.changed)).to.deep.equal(awkward.map(() => false));
      expect(bench.proxy.requests.filter((request) => request.writes)).to.deep.equal([]);
      expect(again.events.filter((event) => event.type.startsWith('apply_'))).to.deep.equal([]);
    });
  }

  it('finds none in a repeated server-side apply', async () => {
    const k8s = { definition: awkward.slice(0, 3), apply: true, server_side_apply: { field_manager: 'test' } };
    const { results } = await bench.run([{ k8s }, { k8s }]);
    expect(results.map((result) => result.changed)).to.deep.equal([true, false]);
  });

  it("does not take a controller's update for its own", async () => {
    await bench.k8s({ definition: awkward[0] });
    let edits = 0;
    bench.proxy.options.fault = async ({ method }) => {
      const annotations = { touched: String(edits) };
      if (method === 'PATCH' && edits++ < 2)
        await bench.cluster.send('PATCH', bench.path('deployments/web'), { metadata: { annotations } });
    };
    expect((await bench.k8s({ definition: awkward[0] })).changed).to.equal(false);
    expect(edits).to.be.above(2);
  });

  it('writes a change to a hidden field without counting it, and a plan lists the write', async () => {
    await bench.k8s({ definition: configMap('a', { shown: '1', hidden: '1' }) });
    const hiding = (data) => ({ definition: configMap('a', data), hidden_fields: ['data.hidden'] });
    const { events } = await bench.run([{ k8s: hiding({ hidden: '2' }) }], { check: true });
    expect(events.filter(({ type }) => type === 'planned_change')).to.have.length(1);
    const quiet = await bench.k8s(hiding({ hidden: '2' }));
    expect([quiet.changed, quiet.result.data]).to.deep.equal([false, { shown: '1' }]);
    expect((await bench.live('configmaps/a')).data.hidden).to.equal('2');
    const shown = await bench.k8s(hiding({ shown: '3', hidden: '3' }), { diff: true });
    expect([shown.changed, shown.diff.after.data]).to.deep.equal([true, { shown: '3' }]);
  });

  it('sees a hand edit between two tasks', async () => {
    const k8s = { definition: configMap('a') };
    await bench.k8s(k8s);
    await bench.cluster.send('PATCH', bench.path('configmaps/a'), { data: { key: 'edited' } });
    expect(await bench.k8s(k8s)).to.nested.include({ changed: true, 'result.data.key': 'value' });
  });

  it('says what it wrote before a failure, and writes nothing after it', async () => {
    const result = await bench.k8s({ definition: [configMap('first'), configMap('Bad'), configMap('last')] });
    expect(result).to.include({ failed: true, changed: true, reason: 'Unprocessable Entity' });
    expect(result.msg).to.match(/^Failed to create object: .*\{"reason":"Invalid","code":422\} \[object 2 of 3\]$/);
    expect(result.result.results.map((each) => each.changed)).to.deep.equal([true, false]);
    expect(await bench.live('configmaps/last')).to.equal(undefined);
  });

  it('leaves the rules of an aggregated ClusterRole to its controller', async () => {
    const aggregationRule = {
      clusterRoleSelectors: [{ matchLabels: { 'rbac.authorization.k8s.io/aggregate-to-view': 'true' } }],
    };
    const definition = {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRole',
      metadata: { name: uniqueName() },
      aggregationRule,
      rules: [],
    };
    const filled = {
      k8s_info: { kind: 'ClusterRole', name: definition.metadata.name },
      register: 'role',
      until: 'role.resources[0].rules is truthy',
      delay: 0.1,
      retries: 100,
    };
    const { results } = await bench.run([
      { k8s: { definition } },
      filled,
      { k8s: { definition } },
      { k8s: { definition, state: 'absent' } },
    ]);
    expect(results.map((result) => result.changed)).to.deep.equal([true, false, false, true]);
  });

  it('does not count deleting what is already being deleted', async () => {
    const definition = configMap('held', {}, { finalizers: ['example.test/hold'] });
    const absent = { k8s: { definition, state: 'absent' } };
    const release = {
      k8s: { kind: 'ConfigMap', name: 'held', merge_type: 'merge', definition: { metadata: { finalizers: null } } },
    };
    const { results } = await bench.run([{ k8s: { definition } }, absent, absent, release]);
    expect(results.map((result) => result.changed)).to.deep.equal([true, true, false, true]);
  });

  describe('nothing is lost silently', () => {
    const ports = async () =>
      (await bench.live('services/dns')).spec.ports.map(({ port, protocol }) => `${port}/${protocol}`);
    const [tcp, udp] = [
      { name: 'tcp', port: 53 },
      { name: 'udp', port: 53, protocol: 'UDP' },
    ];

    for (const apply of [false, true]) {
      it(`keeps TCP 53 when UDP 53 is added${apply ? ' by apply' : ''}`, async () => {
        await bench.k8s({ definition: service('dns', [tcp]) });
        const k8s = { definition: service('dns', [udp]), apply };
        const { results } = await bench.run([{ k8s }, { k8s }]);
        expect(results.map((result) => result.changed)).to.deep.equal([true, false]);
        expect(await ports()).to.have.members(['53/TCP', '53/UDP']);
      });
    }

    it("keeps a container's TCP and UDP ports, and repeated env names, through a change of image", async () => {
      const fields = {
        ports: [
          { name: 'tcp', containerPort: 53, protocol: 'TCP' },
          { name: 'udp', containerPort: 53, protocol: 'UDP' },
        ],
        env: [
          { name: 'PATH', value: '/a' },
          { name: 'PATH', value: '$(PATH):/b' },
        ],
      };
      const version = (image) => ({
        k8s: { definition: deployment('dns', {}, { containers: [container('main', { ...fields, image })] }) },
      });
      const { results } = await bench.run([version('one'), version('two')]);
      expect(results[1].result.spec.template.spec.containers[0]).to.deep.include({ ...fields, image: 'two' });
    });

    it('names the container that the JSON merge fallback removes', async () => {
      const env = (source) => container('main', { env: [{ name: 'A', ...source }] });
      await bench.k8s({
        definition: deployment('web', {}, { containers: [env({ value: '1' }), container('sidecar')] }),
      });
      const valueFrom = { fieldRef: { fieldPath: 'metadata.name' } };
      const run = await bench.run([
        { k8s: { definition: deployment('web', {}, { containers: [env({ valueFrom })] }) } },
      ]);
      expect(run.results[0].changed).to.equal(true);
      expect(run.warnings.join()).to.include('removes spec.template.spec.containers[sidecar]');
    });

    it('creates, patches and deletes a custom resource right after its CRD', async () => {
      const { crd, lamp } = lamps();
      const off = { k8s: { definition: lamp('desk'), state: 'absent' } };
      const { results, warnings } = await bench.run([
        { k8s: { definition: [crd, lamp('desk', { spec: { watts: 40, big: 2n ** 60n } })] } },
        { k8s: { definition: lamp('desk', { spec: { watts: 60 } }) } },
        off,
        { k8s: { definition: crd, state: 'absent', wait: true } },
        off,
      ]);
      expect(results.map(({ changed, failed }) => failed || changed)).to.deep.equal([true, true, true, true, false]);
      expect(results[1].result.spec).to.deep.equal({ watts: 60, big: 2n ** 60n });
      expect(
        results.some(({ failed }) => failed),
        warnings.join(),
      ).to.equal(false);
    });

    it('spares a named object whose labels do not match the selector of a delete', async () => {
      const definition = configMap('a', {}, { labels: { tier: 'data' } });
      const { results } = await bench.run([
        { k8s: { definition } },
        { k8s: { definition, state: 'absent', label_selectors: ['tier=web'] } },
      ]);
      expect(results[1].changed).to.equal(false);
      expect(await bench.live('configmaps/a')).to.be.an('object');
    });

    it('never lets delete_all reach across namespaces', async () => {
      await bench.k8s({ definition: configMap('a', {}, { labels: { home: bench.namespace } }) });
      const everywhere = { namespace: '', label_selectors: [`home=${bench.namespace}`] };
      const result = await bench.k8s({ kind: 'ConfigMap', state: 'absent', delete_all: true, ...everywhere });
      expect(result.warnings).to.deep.equal(['delete_all deleted no ConfigMap: no namespace is given']);
      expect(await bench.live('configmaps/a')).to.be.an('object');
    });
  });

  describe('apply', () => {
    it('removes a dropped stringData key, and keeps one that someone else added', async () => {
      await bench.k8s({ definition: secret('login', { kept: 'one', dropped: 'two' }), apply: true });
      await bench.cluster.send('PATCH', bench.path('secrets/login'), { stringData: { theirs: 'three' } });
      const { result } = await bench.k8s({ definition: secret('login', { kept: 'one' }), apply: true });
      expect(result.data).to.have.all.keys('kept', 'theirs');
    });

    it('handles an object too large for the annotation, and still removes its dropped keys', async () => {
      const large = 'x'.repeat(300_000);
      const apply = (data) => ({ k8s: { definition: configMap('large', data), apply: true } });
      const { results } = await bench.run([
        apply({ large, small: '1' }),
        apply({ large, small: '1' }),
        apply({ large }),
      ]);
      expect(results.map((result) => result.changed)).to.deep.equal([true, false, true]);
      expect(results[2].result.data).to.have.all.keys('large');
    });

    it('takes over from kubectl with no change', async () => {
      const applied = configMap('a', { key: 'value' }, { namespace: bench.namespace, annotations: {} });
      const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': `${JSON.stringify(applied)}\n` };
      await bench.cluster.send('POST', bench.path('configmaps'), configMap('a', { key: 'value' }, { annotations }));
      expect((await bench.k8s({ definition: configMap('a'), apply: true })).changed).to.equal(false);
    });
  });

  describe('immutable fields', () => {
    const version = (fields) =>
      job('migrate', { suspend: true }, { ...NOWHERE, containers: [container('main', fields)] });

    it('names the field, briefly', async () => {
      await bench.k8s({ definition: version({}) });
      const { msg } = await bench.k8s({ definition: version({ image: 'other' }) });
      expect(msg).to.match(/^Failed to patch object: .*spec\.template.*field is immutable/);
      expect(msg.length).to.be.below(250);
    });

    it('recreates on request, once, and only previews it in check mode', async () => {
      const { result } = await bench.k8s({ definition: version({}) });
      const k8s = { definition: version({ image: 'other' }), recreate: true };
      const { results } = await bench.run([{ k8s, check_mode: true }, { k8s }, { k8s }]);
      expect(results.map(({ changed, method }) => [changed, method])).to.deep.equal([
        [true, 'recreate'],
        [true, 'recreate'],
        [false, 'update'],
      ]);
      expect(results[1].result.metadata.uid).not.to.equal(result.metadata.uid);
    });

    it('keeps the old object when the new one is not valid, or is only a fragment', async () => {
      const { result } = await bench.k8s({ definition: version({}) });
      const fragment = {
        ...version({}),
        spec: { template: { spec: { containers: [{ name: 'main', image: 'other' }] } } },
      };
      const tasks = [version({ image: 'other', imagePullPolicy: 'Sometimes' }), fragment].map((definition) => ({
        k8s: { definition, recreate: true },
      }));
      const { results } = await bench.run(tasks);
      expect(results[0].msg).to.include('Sometimes');
      expect(results[1].msg).to.include('was not recreated');
      expect((await bench.live('jobs/migrate')).metadata.uid).to.equal(result.metadata.uid);
    });

    it('never recreates a claim', async () => {
      const claim = (storageClassName) => ({
        kind: 'PersistentVolumeClaim',
        metadata: { name: 'data' },
        spec: { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Mi' } } },
      });
      const run = await bench.run([
        { k8s: { definition: claim('one') } },
        { k8s: { definition: claim('two'), recreate: true } },
      ]);
      expect(run.results[1]).to.include({ failed: true, changed: false });
      expect(run.text).to.include('is never recreated');
    });
  });
});
