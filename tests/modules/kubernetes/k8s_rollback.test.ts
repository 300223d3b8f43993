import { expect } from 'chai';
import { type TestCluster, testCluster } from '../../support/cluster.ts';
import { startFaultProxy } from '../../support/fault-proxy.ts';
import { playTasks, succeeded } from '../../support/play.ts';

describe('k8s_rollback', () => {
  let cluster: TestCluster;
  let namespace: string;

  before(async () => {
    cluster = await testCluster();
    namespace = await cluster.namespace('rollback');
  });

  function deploy(kind: string, name: string, version: number) {
    const labels = { app: name };
    const pod = { nodeSelector: { nowhere: 'true' }, containers: [{ name: 'main', image: `app:${version}` }] };
    const metadata = { namespace, name, labels: { tier: name.split('-')[0] }, annotations: { team: 'shop' } };
    const spec = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } };
    const observed = {
      name: 'observed',
      k8s_info: { api_version: 'apps/v1', kind, namespace, name },
      register: 'seen',
    };
    const until = 'seen.resources[0].status.observedGeneration | default(0) == seen.resources[0].metadata.generation';
    return [
      { k8s: { definition: { apiVersion: 'apps/v1', kind, metadata, spec } } },
      { ...observed, until, delay: 0, retries: 2000 },
    ];
  }

  async function rollBack(before: object[][], args: object, options = {}) {
    const task = { name: 'it', k8s_rollback: { api_version: 'apps/v1', namespace, ...args }, ...options };
    const run = await playTasks([...before.flat(), task], { env: cluster.env });
    succeeded(run);
    return { ...run, ...run.task('it') };
  }

  const read = (kind: string, name: string) =>
    cluster.get(`/apis/apps/v1/namespaces/${namespace}/${kind.toLowerCase()}s/${name}`);
  const image = async (kind: string, name: string) => (await read(kind, name)).spec.template.spec.containers[0].image;

  for (const kind of ['Deployment', 'DaemonSet', 'StatefulSet']) {
    it(`returns a ${kind} to the revision before its current one`, async () => {
      const name = kind.toLowerCase();
      const history = [1, 2, 3].map((version) => deploy(kind, name, version));
      expect((await rollBack(history, { kind, name }, { check_mode: true })).status).to.equal('changed');
      expect(await image(kind, name)).to.equal('app:3');
      expect((await rollBack([], { kind, name })).status).to.equal('changed');
      expect(await image(kind, name)).to.equal('app:2');
      await rollBack([], { kind, name });
      expect(await image(kind, name)).to.equal('app:3');
    });
  }

  it('picks by label, gives each its own past, keeps annotations, and ends with the new revision numbered', async () => {
    const kind = 'Deployment';
    const history = [deploy(kind, 'web-a', 1), deploy(kind, 'web-a', 2), deploy(kind, 'web-b', 7)];
    const { result, warnings } = await rollBack(history, { kind, label_selectors: ['tier=web'] });
    expect(result.rollback_info.map(({ changed }) => changed)).to.deep.equal([true, false]);
    expect(warnings).to.include('No rollout history found for resource Deployment/web-b');
    expect([await image(kind, 'web-a'), await image(kind, 'web-b')]).to.deep.equal(['app:1', 'app:7']);
    const { annotations } = (await read(kind, 'web-a')).metadata;
    expect(annotations).to.deep.equal({ team: 'shop', 'deployment.kubernetes.io/revision': '3' });
  });

  it('rolls back once when the answer to its write is lost', async () => {
    const [kind, name] = ['Deployment', 'lost'];
    let writes = 0;
    const proxy = await startFaultProxy(cluster, {
      fault: (request) => (request.writes && writes++ === 0 ? 'lose-reply' : undefined),
    });
    const history = [deploy(kind, name, 1), deploy(kind, name, 2)];
    const { status } = await rollBack(history, { kind, name, kubeconfig: proxy.kubeconfig }).finally(() =>
      proxy.close(),
    );
    expect([status, writes, await image(kind, name)]).to.deep.equal(['changed', 2, 'app:1']);
  });

  it('refuses to roll back everything when nothing is named', async () => {
    const { result } = await rollBack([], { kind: 'Deployment' }, { ignore_errors: true });
    expect(result.msg).to.include('one of the following is required: name');
  });
});
