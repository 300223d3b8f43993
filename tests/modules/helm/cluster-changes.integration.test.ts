import { gunzipSync, gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { startRepository } from '../../support/chart-servers.ts';
import { eventually } from '../../support/cluster.ts';
import { tempFolder } from '../../support/folders.ts';
import { describeOnBothHelms, type HelmBench, helmBench, noteChart } from '../../support/helm.ts';
import { configMap, container, deployment, lamps } from '../../support/manifests.ts';
import { playTasks } from '../../support/play.ts';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

describeOnBothHelms('helm, when the cluster changes', (version, { before, it }) => {
  let bench: HelmBench;
  before(async () => {
    bench = await helmBench(version);
  });
  const status = async (args: object) => (await bench.helm(args)).status;
  const isListed = async (group) => JSON.stringify(await bench.cluster.get('/apis')).includes(group);
  const install = async ({ crd, group }) =>
    (await bench.cluster.send('POST', CRDS, crd)) && eventually(() => isListed(group));
  const remove = async ({ crd, group }) =>
    (await bench.cluster.send('DELETE', `${CRDS}/${crd.metadata.name}`)) &&
    eventually(async () => !(await isListed(group)));
  const when = (test, object) => `{{- if ${test} }}\n${JSON.stringify(object)}\n{{- end }}\n`;

  /** Leaves the record as a runbook that knew only the first fingerprint would have. */
  async function asVersion1(name: string) {
    const path = bench.path('secrets', `sh.helm.release.v1.${name}.v1`);
    const packed = Buffer.from((await bench.cluster.get(path)).data.release, 'base64').toString();
    const text = gunzipSync(Buffer.from(packed, 'base64')).toString();
    const old = text.replace(/runbook:v2( chart=\w+ source=\w+ flags=\w+) kube=\w+ apis=\w+/, 'runbook:v1$1');
    expect(old).not.to.equal(text);
    await bench.cluster.send('PATCH', path, { stringData: { release: gzipSync(old).toString('base64') } });
  }

  it("deploys what a pinned chart's subchart renders for a new API, and a plan foresees it", async () => {
    const kind = lamps();
    const repository = await startRepository(bench);
    try {
      await repository.publish(
        noteChart({
          'charts/part/Chart.yaml': 'apiVersion: v2\nname: part\nversion: 1.0.0\n',
          'charts/part/templates/extra.yaml': when(
            `.Capabilities.APIVersions.Has "${kind.group}/v1"`,
            configMap('extra'),
          ),
        }),
      );
      const args = { name: 'apis', chart_ref: 'note', chart_repo_url: repository.url, chart_version: '0.1.0' };
      await bench.helm(args);
      const plan = await playTasks(
        [{ k8s: { definition: kind.crd } }, { helm: { ...args, namespace: bench.namespace } }],
        { env: bench.env, check: true },
      );
      expect(plan.tasks.map((task) => task.status)).to.deep.equal(['changed', 'changed']);
      await install(kind);
      expect([await status(args), await status(args)]).to.deep.equal(['changed', 'ok']);
      expect(await bench.get('configmaps', 'extra')).to.be.an('object');
      await remove(kind);
    } finally {
      repository.close();
    }
  });

  it('makes no revision for a first fingerprint, whatever an upgrade would render anew, and renders only once', async () => {
    const chart_ref = noteChart({
      'templates/restless.yaml': `apiVersion: v1
kind: ConfigMap
metadata: {name: restless}
{{- $old := lookup "v1" "ConfigMap" .Release.Namespace "restless" }}
data:
  cluster: {{ .Capabilities.KubeVersion.Minor | quote }}
  first: {{ .Release.IsInstall | quote }}
  made: {{ now | date "2006-01-02T15:04:05" | quote }}
  password: {{ dig "data" "password" (randAlphaNum 12) $old | quote }}
  checksum: {{ dig "data" "password" (randAlphaNum 12) $old | sha256sum | quote }}
`,
    });
    const args = { name: 'old', chart_ref };
    await bench.helm(args);
    expect((await bench.helm(args)).calls).to.deep.equal([]);
    await asVersion1('old');
    const [first, second] = [await bench.helm(args), await bench.helm(args)];
    expect([first.status, first.calls.length > 0, second.calls, second.result.status.revision]).to.deep.equal([
      'ok',
      true,
      [],
      '1',
    ]);
  });

  it('follows what lookup finds, under always_render', async () => {
    const found = '{{ dig "data" "key" "none" (lookup "v1" "ConfigMap" .Release.Namespace "source") }}';
    const args = {
      name: 'looks',
      chart_ref: noteChart({
        'templates/copy.yaml': `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: copy}\ndata:\n  key: ${found}\n`,
      }),
    };
    await bench.helm(args);
    await bench.cluster.send('POST', bench.path('configmaps', ''), configMap('source'));
    const always = { ...args, always_render: true };
    expect([await status(args), await status(always), await status(always)]).to.deep.equal(['ok', 'changed', 'ok']);
    expect((await bench.get('configmaps', 'copy')).data.key).to.equal('value');
  });

  it('keeps a CRD that a chart renders only while it is missing, and uninstalls after a kind has gone', async () => {
    const kind = lamps();
    const owner = {
      name: 'owner',
      chart_ref: noteChart({
        'templates/crd.yaml': when(`not (.Capabilities.APIVersions.Has "${kind.group}/v1")`, kind.crd),
      }),
    };
    await bench.helm(owner);
    await eventually(() => isListed(kind.group));
    const again = await bench.helm(owner);
    expect([again.status, again.run.warnings.join()]).to.satisfy(
      ([state, text]) => state === 'ok' && text.includes('would delete the CRD'),
    );

    await bench.helm({ name: 'user', chart_ref: noteChart({ 'templates/lamp.yaml': JSON.stringify(kind.lamp('a')) }) });
    await remove(kind);
    const gone = await bench.helm({ name: 'user', state: 'absent' }, { env: { KUBECACHEDIR: tempFolder() } });
    expect(gone.run.warnings.join()).to.include(`Lamp (${kind.group}/v1)`);
    expect([gone.status, await bench.get('configmaps', 'user')]).to.deep.equal(['changed', undefined]);
  });

  it('stops waiting for a pod that can never start', async () => {
    const image = 'Not:An:Image';
    // No kubelet reports on a pod of this node, so the test can.
    const web = deployment(
      'web',
      { replicas: 1 },
      { nodeName: 'no-such-node', containers: [container('main', { image })] },
    );
    const done = bench.tryHelm({
      name: 'stuck',
      chart_ref: noteChart({ 'templates/web.yaml': JSON.stringify(web) }),
      wait: true,
    });
    const pod = await eventually(async () => (await bench.get('pods', '')).items[0]);
    const stuck = {
      name: 'main',
      image,
      imageID: '',
      ready: false,
      restartCount: 0,
      state: { waiting: { reason: 'InvalidImageName' } },
    };
    await bench.cluster.send('PATCH', `${bench.path('pods', pod.metadata.name)}/status`, {
      status: { containerStatuses: [stuck] },
    });
    const { result } = await done;
    expect(result.msg).to.match(/can never start[^]*InvalidImageName/);
    expect(result.status.status).to.equal('failed');
  });
});
