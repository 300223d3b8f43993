import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { configMap, container, deployment, service, useBench } from '../../support/manifests.ts';
import { playTasks, succeeded } from '../../support/play.ts';

describe('k8s: what a definition means', () => {
  const bench = useBench();
  const changes = ({ results }) => results.map(({ changed, failed, msg }) => (failed ? msg : changed));

  it('nothing, in every state, when it renders to nothing', async () => {
    await bench.k8s({ definition: configMap('a') });
    const tasks = ['present', 'patched', 'absent'].flatMap((state) => [
      ...[null, '', '\n', '---\n# none\n', [], {}].map((definition) => ({ k8s: { state, definition } })),
      { k8s: { state, kind: 'ConfigMap', name: 'a', definition: '\n' } },
    ]);
    expect(changes(await bench.run(tasks))).to.deep.equal(tasks.map(() => false));
    // To Ansible, an empty value is an option that was left out.
    expect((await bench.k8s({ state: 'absent', kind: 'ConfigMap', name: 'a', definition: '' })).changed).to.equal(true);
  });

  it('one of the fields that exclude each other, under apply', async () => {
    const apply = (spec, pod = {}) => ({ k8s: { definition: deployment('web', spec, pod), apply: true } });
    const twice = [
      apply({ strategy: { type: 'Recreate' } }, { volumes: [{ name: 'v' }], serviceAccountName: 'first' }),
      apply(
        { strategy: { type: 'Recreate' } },
        { volumes: [{ name: 'v', configMap: { name: 'a' } }], serviceAccount: 'second' },
      ),
      apply({}, { volumes: [{ name: 'v', emptyDir: {} }], serviceAccount: 'third' }),
      apply({}),
    ];
    const run = await bench.run([apply({}), ...twice.flatMap((task) => [task, task])]);
    expect(changes(run)).to.deep.equal([true, ...twice.flatMap(() => [true, false])]);
    const accounts = run.results.map(({ result }) => result.spec.template.spec.serviceAccountName);
    expect(accounts).to.deep.equal([
      undefined,
      'first',
      'first',
      'second',
      'second',
      'third',
      'third',
      undefined,
      undefined,
    ]);

    await bench.cluster.send('PATCH', bench.path('deployments/web'), {
      spec: { strategy: { rollingUpdate: { maxSurge: 7 } } },
    });
    const kept = await bench.k8s(apply({ strategy: { type: 'RollingUpdate' } }).k8s);
    expect(kept.result.spec.strategy.rollingUpdate.maxSurge).to.equal(7);
  });

  it('no change, for repeated keys beside what the server drops or someone adds', async () => {
    const env = [
      { name: 'A', value: '1' },
      { name: 'B', value: '' },
      { name: 'A', value: '2' },
    ];
    const web = (variables) => ({
      k8s: { definition: deployment('web', {}, { containers: [container('main', { env: variables })] }) },
    });
    const ports = ['TCP', 'UDP'].map((protocol) => ({
      name: protocol.toLowerCase(),
      port: 53,
      protocol,
      nodePort: null,
    }));
    const dns = { k8s: { definition: service('dns', ports, { type: 'NodePort' }) } };
    const run = await bench.run([
      web([...env, { name: 'THEIRS', value: 'x' }]),
      web(env),
      web(env.with(1, { name: 'B', value: 'set' })),
      web(env),
      web(env),
      dns,
      dns,
    ]);
    expect(changes(run)).to.deep.equal([true, false, true, true, false, true, false]);
  });

  it("the context's namespace, only when asked", async () => {
    const kubeconfig = JSON.parse(readFileSync(bench.proxy.kubeconfig, 'utf8'));
    kubeconfig.contexts[0].context.namespace = bench.namespace;
    const web = { kind: 'Deployment', name: 'web' };
    const tasks = [
      { k8s: { definition: deployment('web') } },
      { k8s_scale: { ...web, replicas: 0 } },
      { k8s_restart: web },
      { k8s_json_patch: { ...web, patch: [{ op: 'add', path: '/spec/minReadySeconds', value: 1 }] } },
      { k8s_info: { kind: 'Deployment' } },
      { k8s: { kind: 'Deployment', state: 'absent', delete_all: true } },
    ];
    const run = (defaults, env = {}) =>
      playTasks([{ block: tasks, module_defaults: { 'group/kubernetes.core.k8s': { kubeconfig, ...defaults } } }], {
        env,
      });
    expect((await run({})).tasks[0]?.result.msg).to.include('Namespace is required');
    for (const done of [
      await run({ use_context_namespace: true }),
      await run({}, { RUNBOOK_USE_CONTEXT_NAMESPACE: 'true' }),
    ]) {
      expect(succeeded(done).tasks[4]?.result.resources.map(({ metadata }) => metadata.namespace)).to.deep.equal([
        bench.namespace,
      ]);
      expect(done.tasks[5]?.status).to.equal('changed');
    }
  });
});
