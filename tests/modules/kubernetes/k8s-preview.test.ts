import { expect } from 'chai';
import { connect } from '../../../module_utils/k8s/client.ts';
import { OWNER_ANNOTATION } from '../../../module_utils/resources.ts';
import k8s from '../../../modules/kubernetes/k8s.ts';
import { eventually, uniqueName } from '../../support/cluster.ts';
import { configMap, container, deployment, job, lamps, NOWHERE, secret, useBench } from '../../support/manifests.ts';

describe('k8s: check mode, secrets, validation and ownership', () => {
  const bench = useBench();

  it('previews a whole first install without a write or a wait', async () => {
    const namespace = uniqueName('unborn');
    const { crd, lamp } = lamps();
    const web = { namespace, kind: 'Deployment', name: 'web' };
    const run = await bench.run(
      [
        {
          k8s: {
            namespace,
            wait: true,
            definition: [{ kind: 'Namespace', metadata: { name: namespace } }, crd, lamp('desk'), deployment('web')],
          },
        },
        { k8s_scale: { ...web, replicas: 3 } },
        { k8s_json_patch: { ...web, patch: [{ op: 'add', path: '/spec/paused', value: true }] } },
        { k8s: { ...web, state: 'patched', definition: { spec: { minReadySeconds: 1 } } } },
        { k8s_info: { namespace, kind: 'Pod', wait: true } },
      ],
      { check: true },
    );
    expect(run.tasks.map((task) => task.status)).to.deep.equal(['changed', 'changed', 'changed', 'changed', 'ok']);
    expect(run.results[3].result.spec).to.include({ replicas: 3, paused: true, minReadySeconds: 1 });
    const planned = run.events.filter((event) => event.type === 'planned_change');
    expect(planned.map(({ change }) => Boolean(change.unverified))).to.deep.equal([
      false,
      false,
      true,
      true,
      true,
      true,
      true,
    ]);
    expect(bench.proxy.requests.filter((request) => request.writes)).to.deep.equal([]);
  });

  it('reads, copies to and patches what it has only previewed', async () => {
    const { namespace } = bench;
    const { crd, lamp, group } = lamps();
    const kind = { kind: 'Lamp', api_version: `${group}/v1` };
    const pod = { kind: 'Pod', metadata: { name: 'one' }, spec: { containers: [container(), container('side')] } };
    const patch = { spec: { containers: [{ name: 'main', image: 'newer' }] } };
    const { tasks, results } = await bench.run(
      [
        { k8s: { definition: [crd, lamp('desk'), pod] } },
        { k8s: { kind: 'Pod', name: 'one', state: 'patched', definition: patch } },
        { k8s_cp: { namespace, pod: 'one', content: 'text', remote_path: '/file' } },
        { k8s_log: { namespace, name: 'one' } },
        { debug: { msg: `{{ query('k8s', kind='Lamp', api_version='${group}/v1') }}` } },
        { k8s: { ...kind, state: 'absent', label_selectors: ['old'] } },
      ],
      { check: true },
    );
    expect(tasks.map((task) => task.status)).to.deep.equal(['changed', 'changed', 'changed', 'ok', 'ok', 'ok']);
    expect(results[1].result.spec.containers.map(({ image }) => image)).to.deep.equal(['newer', 'busybox']);
    expect(results[4].msg).to.deep.equal([]);
  });

  it('previews a pod whose service account or priority class would be made first', async () => {
    const name = uniqueName();
    const pod = (spec) => ({
      k8s: { kind: 'Pod', name, definition: { spec: { containers: [container()], ...spec } } },
    });
    const pods = [pod({ serviceAccountName: name }), pod({ priorityClassName: name })];
    const needed = [
      { k8s: { kind: 'ServiceAccount', name } },
      { k8s: { kind: 'PriorityClass', name, definition: { value: 1 } } },
    ];
    const run = await bench.run([...pods, ...needed, ...pods], { check: true });
    expect(run.tasks.map((task) => task.status)).to.deep.equal(['failed', 'failed', ...Array(4).fill('changed')]);
  });

  it('still fails on a namespace or a kind that nothing would make', async () => {
    const tasks = [
      { k8s: { definition: configMap('a'), namespace: 'never-made' } },
      { k8s: { definition: lamps().lamp('desk') } },
    ];
    const { results } = await bench.run(tasks, { check: true });
    expect(results[0].msg).to.include('namespaces "never-made" not found');
    expect(results[1].msg).to.include('Failed to find exact match');
  });

  it('does not delete in check mode, with delete options or without', async () => {
    await bench.k8s({ definition: configMap('a') });
    const absent = { definition: configMap('a'), state: 'absent' };
    const { results } = await bench.run(
      [{ k8s: absent }, { k8s: { ...absent, delete_options: { gracePeriodSeconds: 0 } } }],
      { check: true },
    );
    expect(results.map((result) => result.changed)).to.deep.equal([true, true]);
    expect(await bench.live('configmaps/a')).to.be.an('object');
  });

  it("refuses any module's real write in check mode", async () => {
    const request = { method: 'DELETE', path: bench.path('configmaps/a'), query: { dryRun: 'All' }, body: {} };
    const careless = {
      name: 'careless',
      spec: {},
      checkMode: 'full',
      run: (_params, context) => connect({}, context).json(request),
    };
    const { results } = await bench.run([{ careless: {} }], { check: true, modules: [careless] });
    expect(results[0].msg).to.include('check mode allows only dry runs');
    expect(bench.proxy.requests).to.deep.equal([]);
  });

  it("keeps a Secret's values out of diffs, verbose output and refusals", async () => {
    const values = ['first-planted-value', 'second-planted-value', 'third-planted-value', 'fourth-planted-value'];
    await bench.cluster.send('POST', bench.path('secrets'), secret('login', { old: values[0] }));
    const broken = secret('login', { word: '{{ values[2] }}', pin: '{{ pin }}' });
    const run = await bench.run(
      [
        { k8s: { definition: secret('login', { word: '{{ values[1] }}' }), apply: true } },
        { k8s: { definition: broken, merge_type: 'merge' } },
        { k8s: { definition: broken, apply: true, server_side_apply: { field_manager: 'test' } } },
        {
          k8s_json_patch: {
            kind: 'Secret',
            name: 'login',
            patch: [{ op: 'add', path: '/data/word', value: '{{ values[3] }}' }],
          },
        },
        { k8s: { kind: 'Secret', name: 'login', state: 'absent' } },
      ],
      { diff: true, verbosity: 3, extraVars: { values, pin: 918273645 } },
    );
    expect(run.tasks.map((task) => task.status)).to.deep.equal(['changed', 'failed', 'failed', 'failed', 'changed']);
    const shown = run.text + JSON.stringify([run.events, run.results.map(({ msg, diff }) => [msg, diff])]);
    for (const value of [...values, '918273645']) expect(shown).not.to.include(value).and.not.to.include(btoa(value));
    expect(run.results[0].diff.after.data).to.have.all.keys('word');
    expect(run.results[0].result.data.word).to.equal(btoa(values[1]));
  });

  it("validates against the cluster's schemas before writing anything", async () => {
    const wrong = deployment('web', {
      replicas: 'two',
      replica: 1,
      strategy: { rollingUpdate: { maxSurge: '25%', maxUnavailable: 1 } },
    });
    const { results, warnings } = await bench.run([
      { k8s: { definition: [configMap('first'), wrong], validate: { fail_on_error: true } } },
      { k8s: { definition: { ...configMap('a'), extra: 1 }, validate: { fail_on_error: true, strict: false } } },
      { k8s: { definition: { ...configMap('b'), extra: 1 }, validate: { version: '1.9' } } },
    ]);
    expect(results[0].msg.split('\n')).to.have.members([
      "Deployment web: resource definition validation error at spec: Additional properties are not allowed ('replica' was unexpected)",
      'Deployment web: resource definition validation error at spec.replicas: must be integer',
    ]);
    expect(await bench.live('configmaps/first')).to.equal(undefined);
    expect(results.slice(1).map((result) => result.changed)).to.deep.equal([true, true]);
    expect(warnings.join()).to.include("'extra' was unexpected").and.to.include('validate.version is 1.9');
  });

  it('says so when the schema of a custom resource leaves nothing to validate', async () => {
    const spec = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
    const { crd, lamp, group } = lamps({ schema: { openAPIV3Schema: { type: 'object', properties: { spec } } } });
    await bench.k8s({ definition: crd });
    await eventually(() => bench.cluster.get(`/openapi/v3/apis/${group}/v1`));
    const { results } = await bench.run(
      [lamp('desk', { spec: { any: 1 } }), configMap('a')].map((definition) => ({ k8s: { definition, validate: {} } })),
    );
    expect(results[0].warnings.join()).to.include('Lamp desk: Could not find schema for the fields of');
    expect(results[1]).not.to.have.property('warnings');
  });

  it('previews a patch, given as a partial definition, of what it would have created', async () => {
    const namespace = uniqueName('unborn');
    const partial = { kind: 'Deployment', name: 'web', definition: { spec: { replicas: 2 } } };
    const patch = [{ op: 'add', path: '/imagePullSecrets', value: [{ name: 'registry' }] }];
    const { results } = await bench.run(
      [
        { k8s: { definition: deployment('web') } },
        { k8s: partial },
        { k8s: { kind: 'Namespace', name: namespace } },
        { k8s: { definition: deployment('web'), namespace } },
        { k8s: { ...partial, namespace } },
        { k8s_json_patch: { kind: 'ServiceAccount', name: 'default', namespace, patch } },
        { k8s_log: { namespace, label_selectors: ['app=web'] } },
      ],
      { check: true },
    );
    for (const { method, result } of [results[1], results[4]]) {
      expect([method, result.spec.replicas, result.spec.selector]).to.deep.equal([
        'update',
        2,
        { matchLabels: { app: 'web' } },
      ]);
    }
    expect(results[5].result.imagePullSecrets).to.have.length(1);
    expect(results[6].log).to.equal('');
  });

  it('previews a new Job in place of one that it would have deleted', async () => {
    const running = (image: string) => job('migrate', {}, { ...NOWHERE, containers: [container('main', { image })] });
    await bench.k8s({ definition: running('one') });
    const { results } = await bench.run(
      [{ k8s: { definition: running('one'), state: 'absent' } }, { k8s: { definition: running('two') } }],
      { check: true },
    );
    expect(results[1]).to.include({ changed: true, method: 'create' });
    expect((await bench.live('jobs/migrate')).spec.template.spec.containers[0].image).to.equal('one');
  });

  it('keeps names as text in paths', async () => {
    await bench.k8s({ definition: configMap('a') });
    const names = ['a?x=1', 'a#b', '%61', '../configmaps/a', '..'];
    const { results } = await bench.run(names.map((name) => ({ k8s: { kind: 'ConfigMap', name, state: 'absent' } })));
    expect(results.some((result) => result.changed)).to.equal(false);
    expect(results[3].msg).to.include('is not a valid name');
    expect(await bench.live('configmaps/a')).to.be.an('object');
  });

  it('keeps __proto__ as a key, and never evaluates what it reads', async () => {
    const data = JSON.parse('{"__proto__": "one", "constructor": "{{ 6 * 7 }}"}');
    await bench.cluster.send('POST', bench.path('configmaps'), configMap('a', data));
    const { results } = await bench.run([
      { k8s: { definition: configMap('a', JSON.parse('{"__proto__": "two"}')), apply: true }, register: 'applied' },
      { debug: { msg: "{{ applied.result.data['constructor'] }} {{ applied.result.data['__proto__'] }}" } },
    ]);
    expect(results[1].msg).to.equal('{{ 6 * 7 }} two');
  });

  describe('with state on', () => {
    const modules = [
      {
        ...k8s,
        name: 'owning',
        run: (params, context) => k8s.run(params, Object.create(context, { owner: { value: 'lineage' } })),
      },
    ];
    const owning = (args) => ({ owning: { namespace: bench.namespace, ...args } });
    const ownerOf = async (name) => (await bench.live(`configmaps/${name}`)).metadata.annotations?.[OWNER_ANNOTATION];
    const methods = {
      patch: {},
      apply: { apply: true },
      force: { force: true },
      'server-side apply': { apply: true, server_side_apply: { field_manager: 'test', force_conflicts: true } },
    };

    for (const [method, options] of Object.entries(methods)) {
      it(`marks only what it creates by ${method}, keeps the mark, and never counts it`, async () => {
        await bench.cluster.send('POST', bench.path('configmaps'), configMap('theirs'));
        const both = (key) => ({ definition: [configMap('ours', { key }), configMap('theirs', { key })], ...options });
        const { results } = await bench.run(
          [owning(both('1')), owning(both('1')), owning(both('2')), { k8s: both('2') }, { k8s: both('3') }],
          { modules },
        );
        expect(results.map(({ changed, msg }) => msg ?? changed)).to.deep.equal([true, false, true, false, true]);
        expect([await ownerOf('ours'), await ownerOf('theirs')]).to.deep.equal(['lineage', undefined]);
      });
    }

    it('does not let a copy inherit the mark', async () => {
      await bench.k8s({ definition: configMap('copy', {}, { annotations: { [OWNER_ANNOTATION]: 'lineage' } }) });
      expect(await ownerOf('copy')).to.equal(undefined);
    });
  });
});
