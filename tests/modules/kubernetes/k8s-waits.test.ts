import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { eventually } from '../../support/cluster.ts';
import { configMap, deployment, job, lamps, NOWHERE, spoil, useBench } from '../../support/manifests.ts';

describe('waits', () => {
  const bench = useBench();
  const isWatch = ({ query }) => query.has('watch');
  const watching = (count = 1) => eventually(() => bench.proxy.requests.filter(isWatch).length >= count);
  const held = (name) => configMap(name, {}, { finalizers: ['example.test/hold'] });
  const release = (name) =>
    bench.cluster.send('PATCH', bench.path(`configmaps/${name}`), { metadata: { finalizers: null } });

  /** Starts deleting an object that stays until `release`. A poll every `wait_sleep` would outlast the test. */
  async function startDeleting(options = {}) {
    await bench.cluster.send('POST', bench.path('configmaps'), held('a'));
    return {
      done: bench.k8s({
        definition: held('a'),
        state: 'absent',
        wait: true,
        wait_sleep: 600,
        wait_timeout: 60,
        ...options,
      }),
    };
  }

  it('applies every document first, then awaits them together with one watch', async () => {
    const definition = Array.from({ length: 20 }, (_, index) => held(`held-${index}`));
    await bench.k8s({ definition });
    const done = bench.k8s({ definition, state: 'absent', wait: true, wait_sleep: 600 });
    await watching();
    expect(bench.proxy.requests.filter(({ method, writes }) => method === 'DELETE' && writes)).to.have.length(20);
    await Promise.all(definition.map(({ metadata }) => release(metadata.name)));
    expect(await done).to.include({ changed: true, failed: false });
    expect(bench.proxy.requests.filter(isWatch)).to.have.length(1);
  });

  it('waits for a rollout, as part of the operation, and for a scale', async () => {
    const run = await bench.run([
      { k8s: { definition: deployment('web', { replicas: 1 }), wait: true } },
      { k8s_scale: { kind: 'Deployment', name: 'web', replicas: 0, wait_timeout: 60 } },
    ]);
    expect(run.results[0].result.status).to.include({ availableReplicas: 1, observedGeneration: 1 });
    expect(run.results[1].result.status).to.include({ observedGeneration: 2 }).and.not.to.have.property('replicas');
    const types = run.events
      .map((event) => event.type)
      .filter((type) => /^(apply_(start|complete)|resource_waiting)/.test(type));
    expect(types.slice(0, 2)).to.deep.equal(['apply_start', 'resource_waiting']);
  });

  it('times out with the reason of the pod, and with what it wrote', async () => {
    const result = await bench.k8s({
      definition: deployment('web', { replicas: 1 }, NOWHERE),
      wait: true,
      wait_timeout: 2,
    });
    expect(result).to.include({ failed: true, changed: true, method: 'create', duration: 2 });
    expect(result.msg).to.match(
      /^"Deployment" "web": Timed out waiting on resource: 0 of 1 replicas available; pod web-\S+: Unschedulable/,
    );
  });

  it('fails early past the progress deadline, and not on that old failure once it is mended', async () => {
    const version = (pod, progressDeadlineSeconds) => deployment('web', { replicas: 1, progressDeadlineSeconds }, pod);
    const { results } = await bench.run([
      { k8s: { definition: [version(NOWHERE, 1), job('other', {}, NOWHERE)], wait: true, wait_timeout: 600 } },
      { k8s: { definition: version({ nodeSelector: null }, 600), wait: true } },
    ]);
    expect(results[0].msg).to.match(/^Deployment \S+ failed: ProgressDeadlineExceeded/);
    expect(results[1], results[1].msg).to.include({ failed: false, changed: true });
  });

  it('does not trust a condition from an older generation', async () => {
    const { group, crd, lamp } = lamps({
      subresources: { status: {}, scale: { specReplicasPath: '.spec.bulbs', statusReplicasPath: '.status.bulbs' } },
    });
    await bench.k8s({ definition: [crd, lamp('desk', { spec: { bulbs: 1 } })] });
    const report = (observedGeneration) =>
      bench.cluster.send('PATCH', `/apis/${group}/v1/namespaces/${bench.namespace}/lamps/desk/status`, {
        status: { observedGeneration, conditions: [{ type: 'Lit', status: 'True' }] },
      });
    await report(1);
    const done = bench.k8s({
      definition: lamp('desk', { spec: { bulbs: 2 } }),
      wait: true,
      wait_condition: { type: 'Lit' },
    });
    await watching();
    await report(2);
    expect((await done).result.status.observedGeneration).to.equal(2);

    const k8s_scale = { api_version: `${group}/v1`, kind: 'Lamp', name: 'desk', replicas: 5, wait: false };
    const { results } = await bench.run([{ k8s_scale }, { k8s_scale }, { k8s: { definition: crd, state: 'absent' } }]);
    expect(results.slice(0, 2).map(({ changed, result }) => [changed, result.spec.bulbs])).to.deep.equal([
      [true, 5],
      [false, 5],
    ]);
  });

  it('lets k8s_info wait for an object that does not exist yet', async () => {
    const done = bench.run([
      { k8s_info: { kind: 'ConfigMap', label_selectors: ['late'], wait: true, wait_sleep: 600 } },
    ]);
    await watching();
    await bench.cluster.send('POST', bench.path('configmaps'), configMap('a', {}, { labels: { late: 'yes' } }));
    expect((await done).results[0].resources.map(({ metadata }) => metadata.name)).to.deep.equal(['a']);
  });

  it('lets k8s_info pass over an old pod that lingers beside its replacement', async () => {
    const definition = deployment('web', { replicas: 1 });
    Object.assign(definition.spec.template.metadata, { finalizers: ['example.test/hold'] });
    await bench.k8s({ definition, wait: true });
    const [old] = (await bench.live('pods')).items;
    await bench.cluster.send('DELETE', bench.path(`pods/${old.metadata.name}`));
    await eventually(async () => (await bench.live('pods')).items.length === 2);
    const { results } = await bench.run([{ k8s_info: { kind: 'Pod', wait: true, wait_timeout: 30 } }]);
    expect(results[0].resources.map(({ metadata }) => metadata.deletionTimestamp)).to.deep.equal([undefined]);
  });

  it('waits only for the pods of an OnDelete StatefulSet to exist', async () => {
    const spec = { replicas: 1, updateStrategy: { type: 'OnDelete' } };
    const definition = { ...deployment('vault', spec, NOWHERE), kind: 'StatefulSet' };
    expect((await bench.k8s({ definition, wait: true, wait_timeout: 30 })).result.status.replicas).to.equal(1);
    expect((await bench.k8s({ definition, wait: true, wait_timeout: 0 })).failed).to.equal(false);
  });

  it('names the finalizer that holds a delete', async () => {
    const { done } = await startDeleting({ wait_timeout: 0 });
    expect((await done).msg).to.include('held by the finalizers example.test/hold');
    await release('a');
  });

  it('lists again after a watch expires or breaks', async () => {
    const expired = {
      status: 200,
      body: `${JSON.stringify({ type: 'ERROR', object: { kind: 'Status', code: 410 } })}\n`,
    };
    bench.proxy.options.fault = spoil(isWatch, expired, 'lose-reply', { status: 200, body: '' });
    const { done } = await startDeleting();
    await watching(4);
    await release('a');
    expect(await done).to.include({ failed: false });
  });

  it('outlasts a restart of the server, and sees what happened meanwhile', async () => {
    const { done } = await startDeleting();
    await watching();
    await Promise.all([bench.proxy.restart(700), sleep(100).then(() => release('a'))]);
    expect(await done).to.include({ failed: false });
  });

  for (const verb of ['watch', 'list']) {
    it(`polls for a user who may not ${verb}`, async () => {
      const denied = (request) => (verb === 'watch' ? isWatch(request) : request.query.has('fieldSelector'));
      bench.proxy.options.fault = (request) => (denied(request) ? { status: 403 } : undefined);
      const { done } = await startDeleting({ wait_sleep: 0 });
      await eventually(() => bench.proxy.requests.some(denied));
      await release('a');
      expect(await done).to.include({ failed: false });
    });
  }

  it('ends on an interrupt, and closes its operation', async () => {
    const interrupt = new AbortController();
    const definition = deployment('web', { replicas: 1 }, NOWHERE);
    const done = bench.run([{ k8s: { definition, wait: true, wait_timeout: 600 } }], { signal: interrupt.signal });
    await watching();
    interrupt.abort();
    const run = await done;
    expect(run.events.at(-1).interrupted).to.equal(true);
    expect(run.events.filter((event) => event.type === 'apply_errored')).to.have.length(1);
  });
});
