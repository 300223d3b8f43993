import { join } from 'node:path';
import { expect } from 'chai';
import { packageRoot } from '../../../module_utils/package-root.ts';
import { startRepository } from '../../support/chart-servers.ts';
import { uniqueName } from '../../support/cluster.ts';
import { depotChart, describeOnBothHelms, edit, type HelmBench, helmBench } from '../../support/helm.ts';
import { play, playTwice } from '../../support/play.ts';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

describeOnBothHelms("a chart with Harbor's hard parts", (version, { before, after, it }) => {
  let bench: HelmBench;
  let chart: string;
  let crd: string;
  let args: object;
  before(async () => {
    bench = await helmBench(version);
    chart = depotChart();
    const group = `${uniqueName('depot')}.test`;
    edit(join(chart, 'crds/shelves.yaml'), /depot\.runbook\.test/g, group);
    crd = `${CRDS}/shelves.${group}`;
    args = { name: 'depot', chart_ref: chart };
  });
  after(() => bench.cluster.request('DELETE', crd));
  const secrets = async () => (await bench.get('secrets', 'depot-core')).data;
  const scale = (replicas: number) =>
    bench.cluster.send('PATCH', bench.path('deployments', 'depot-core'), { spec: { replicas } });

  it('previews a first install with its Secrets masked, and writes nothing', async () => {
    const values = { harborAdminPassword: 'planted-admin-1' };
    const { status, result, run } = await bench.helm(
      { ...args, values, upgrade_crds: true },
      { check: true, diff: true, verbosity: 3 },
    );
    expect(status).to.equal('changed');
    expect(result.diff[1].after['Secret/depot-core'].data.CSRF_KEY).to.equal('********');
    expect(run.text).to.include('StatefulSet/depot-cache').and.not.include('planted-admin-1');
    expect(await bench.cluster.get(crd)).to.equal(undefined);
    expect(await bench.get('secrets', 'sh.helm.release.v1.depot.v1')).to.equal(undefined);
  });

  it("takes over helm's install by rendering once, and is then free", async () => {
    await bench.cli('install', 'depot', chart);
    const edited = depotChart();
    edit(join(edited, 'crds/shelves.yaml'), /depot\.runbook\.test/g, crd.replace(/.*shelves\./, ''));
    edit(join(edited, 'charts/cache/values.yaml'), '1.36', '1.37');
    expect((await bench.helm({ ...args, chart_ref: edited }, { check: true })).status).to.equal('changed');
    expect((await bench.helm(args)).status).to.equal('ok');
    const { status, calls, result, run } = await bench.helm(args);
    expect([status, calls, result.status.revision, run.warnings]).to.deep.equal(['ok', [], '1', []]);
    expect(result.workloads.map(({ name }: any) => name)).to.have.members([
      'depot-core',
      'depot-database',
      'depot-cache',
    ]);
  });

  it('warns of a deleted and an edited object, and repairs both with the same secrets', async () => {
    const before = await secrets();
    await bench.cluster.send('DELETE', bench.path('statefulsets', 'depot-cache'));
    await bench.cluster.send('PATCH', bench.path('secrets', 'depot-core'), {
      stringData: { CSRF_KEY: 'edited-by-hand' },
    });
    await bench.cluster.send('PATCH', bench.path('services', 'depot-core'), {
      spec: { ports: [{ name: 'http', port: 81 }] },
    });
    await scale(0);
    const warned = await bench.helm(args);
    expect(warned.status).to.equal('ok');
    expect(warned.result.drift).to.have.members([
      'StatefulSet depot-cache was deleted',
      'Secret depot-core was edited (data.CSRF_KEY)',
      'Service depot-core was edited (spec.ports[0].port, spec.ports[0].targetPort)',
      'Deployment depot-core was edited (spec.replicas)',
    ]);
    expect(warned.run.warnings.join()).to.include('depot-cache was deleted');
    expect((await bench.helm({ ...args, drift: 'ignore' })).run.warnings).to.deep.equal([]);
    expect((await bench.helm({ ...args, drift: 'repair' }, { check: true })).status).to.equal('changed');

    const repaired = await bench.helm({ ...args, drift: 'repair', wait: true }, { diff: true });
    expect([repaired.status, repaired.calls, repaired.result.drift.length]).to.deep.equal(['changed', [], 4]);
    expect(repaired.result.workloads.find(({ name }: any) => name === 'depot-cache').ready).to.equal(true);
    expect(JSON.stringify(repaired.run.events)).not.to.include(before.CSRF_KEY);
    expect(repaired.run.text).to.match(/^@@ .* @@ Deployment\/depot-core$/m);
    expect(await secrets()).to.deep.equal(before);
    expect((await bench.helm({ ...args, drift: 'repair' })).status).to.equal('ok');
  });

  it('leaves replicas to an autoscaler, also while repairing the same object', async () => {
    const spec = {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'depot-core' },
      maxReplicas: 3,
    };
    await bench.cluster.send('POST', `/apis/autoscaling/v1/namespaces/${bench.namespace}/horizontalpodautoscalers`, {
      metadata: { name: 'core' },
      spec,
    });
    await scale(2);
    expect((await bench.helm({ ...args, drift: 'repair' })).status).to.equal('ok');
    await bench.cluster.send('PATCH', bench.path('deployments', 'depot-core'), {
      spec: { template: { spec: { automountServiceAccountToken: true } } },
    });
    expect((await bench.helm({ ...args, drift: 'repair' })).status).to.equal('changed');
    const { spec: live } = await bench.get('deployments', 'depot-core');
    expect([live.replicas, live.template.spec.automountServiceAccountToken]).to.deep.equal([2, false]);
  });

  it('warns of outdated CRDs, and upgrades them on request without a new revision', async () => {
    edit(join(chart, 'crds/shelves.yaml'), 'size: {type: integer}', 'depth: {type: integer}');
    const upgraded = await bench.helm({ ...args, disable_hook: true });
    expect(upgraded.run.warnings.join()).to.match(/CRDs are outdated.*shelves/);
    const { status, result } = await bench.helm({ ...args, upgrade_crds: true });
    expect([status, result.status.revision]).to.deep.equal(['changed', '2']);
    const { schema } = (await bench.cluster.get(crd)).spec.versions[0];
    expect(schema.openAPIV3Schema.properties.spec.properties).to.have.keys('depth');
    expect((await bench.helm({ ...args, upgrade_crds: true })).status).to.equal('ok');
  });

  it('refuses a CRD that drops a stored version, before touching the release', async () => {
    edit(join(chart, 'crds/shelves.yaml'), 'name: v1', 'name: v2');
    const { result } = await bench.tryHelm({ ...args, upgrade_crds: true });
    expect(result.msg).to.include('drops the stored version v1');
    expect(await bench.get('secrets', 'sh.helm.release.v1.depot.v3')).to.equal(undefined);
    edit(join(chart, 'crds/shelves.yaml'), 'name: v2', 'name: v1');
  });

  it('reports what an uninstall kept', async () => {
    const { result, run } = await bench.helm({ name: 'depot', state: 'absent' });
    expect(result.kept).to.deep.equal([
      { kind: 'PersistentVolumeClaim', name: 'depot-registry', namespace: bench.namespace },
    ]);
    expect(run.text).to.include('kept PersistentVolumeClaim depot-registry');
    expect(await bench.get('persistentvolumeclaims', 'depot-registry')).not.to.equal(undefined);
    expect(await bench.get('deployments', 'depot-core')).to.equal(undefined);
  });

  it('is installed by playbooks/harbor.yaml, whose second run changes nothing', async () => {
    const repository = await startRepository(bench);
    const volume = uniqueName('depot');
    // For a cluster with no default storage class.
    const spec = { capacity: { storage: '1Mi' }, accessModes: ['ReadWriteOnce'], hostPath: { path: '/tmp/unused' } };
    await bench.cluster.send('POST', '/api/v1/persistentvolumes', {
      metadata: { name: volume },
      spec: { ...spec, claimRef: { namespace: bench.namespace, name: 'harbor-registry' } },
    });
    try {
      await repository.publish(chart);
      const playbook = join(packageRoot, 'playbooks/harbor.yaml');
      const extraVars = { harbor_repo_url: repository.url, harbor_chart: 'depot', harbor_namespace: bench.namespace };
      const [first] = await playTwice(playbook, { env: bench.env, extraVars });
      const { workloads } = first.task('Install the chart').result as any;
      expect(workloads.map(({ ready }: any) => ready)).to.deep.equal([true, true, true]);
      repository.requests.length = 0;
      const pinned = await play(playbook, { env: bench.env, extraVars: { ...extraVars, harbor_version: '1.0.0' } });
      expect([pinned.code, pinned.stats.changed, pinned.warnings, repository.requests]).to.deep.equal([0, 0, [], []]);
    } finally {
      repository.close();
      await bench.cluster.request('DELETE', `/api/v1/persistentvolumes/${volume}`);
    }
  });
});
