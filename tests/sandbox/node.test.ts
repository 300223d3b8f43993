import { expect } from 'chai';
import { startSandbox } from '../../sandbox/index.ts';
import { connect, eventually, sandboxEnv, type TestCluster, testCluster, uniqueName } from '../support/cluster.ts';

const containers = [{ name: 'main', image: 'example.invalid/app:1' }];
const failing = { 'runbook.io/simulate': 'fail' };

describe("the sandbox's simulated node", () => {
  let cluster: TestCluster;
  let namespace: string;

  before(async () => {
    const other = process.env.RUNBOOK_TEST_KUBECONFIG && (await startSandbox({ env: await sandboxEnv() }));
    cluster = other ? await connect(other.kubeconfig) : await testCluster();
    namespace = await cluster.namespace('node');
  });

  const collection = (plural: string, api = '/api/v1') => `${api}/namespaces/${namespace}/${plural}`;

  async function create(path: string, spec: object, metadata = {}) {
    const name = uniqueName();
    await cluster.send('POST', path, { metadata: { name, ...metadata }, spec });
    return `${path}/${name}`;
  }

  const reaches = (path: string, test: (status: any) => unknown) =>
    eventually(async () => {
      const object = await cluster.get(path);
      return object && test(object.status) && object;
    });
  const gone = (path: string) => eventually(async () => !(await cluster.get(path)));
  const has = (type: string, status = 'True') => {
    return ({ conditions }) => conditions?.find((condition) => condition.type === type && condition.status === status);
  };

  function workload(plural: string, spec = {}) {
    const labels = { app: uniqueName() };
    const template = { metadata: { labels }, spec: { containers } };
    return create(collection(plural, '/apis/apps/v1'), { selector: { matchLabels: labels }, template, ...spec });
  }

  const claim = (spec = {}) => ({
    accessModes: ['ReadWriteOnce'],
    resources: { requests: { storage: '1Gi' } },
    ...spec,
  });

  it('rolls out a Deployment, and again after a change', async () => {
    const path = await workload('deployments', { replicas: 3 });
    await reaches(path, (status) => status.availableReplicas === 3);
    const changed = [{ name: 'main', image: 'example.invalid/app:2' }];
    await cluster.send('PATCH', path, { spec: { template: { spec: { containers: changed } } } });
    const { status } = await reaches(
      path,
      (s) => s.observedGeneration === 2 && s.updatedReplicas === 3 && s.replicas === 3,
    );
    expect(status.availableReplicas).to.equal(3);
  });

  it('runs a DaemonSet, and a StatefulSet with its claims', async () => {
    const volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: claim() }];
    const [daemons, stateful] = [
      await workload('daemonsets'),
      await workload('statefulsets', { volumeClaimTemplates }),
    ];
    await reaches(daemons, (status) => status.numberReady === 1);
    const { metadata } = await reaches(stateful, (status) => status.readyReplicas === 1);
    const bound = await cluster.get(`${collection('persistentvolumeclaims')}/data-${metadata.name}-0`);
    expect(bound.status.phase).to.equal('Bound');
  });

  it('completes a Job, or fails it when asked to', async () => {
    const job = (annotations = {}) =>
      create(collection('jobs', '/apis/batch/v1'), {
        backoffLimit: 0,
        template: { metadata: { annotations }, spec: { containers, restartPolicy: 'Never' } },
      });
    const [good, bad] = [await job(), await job(failing)];
    expect((await reaches(good, has('Complete'))).status.succeeded).to.equal(1);
    expect((await reaches(bad, has('Failed'))).status.failed).to.equal(1);
  });

  it('completes a pod that is a Helm hook, and crashes a pod when asked to', async () => {
    const annotations = { 'helm.sh/hook': 'pre-install' };
    const hook = await create(collection('pods'), { containers, restartPolicy: 'Never' }, { annotations });
    await reaches(hook, (status) => status.phase === 'Succeeded');
    const crashing = await create(collection('pods'), { containers }, { annotations: failing });
    const { status } = await reaches(crashing, has('Ready', 'False'));
    expect(status.containerStatuses[0].state.waiting.reason).to.equal('CrashLoopBackOff');
  });

  it('readies a pod with init containers and a gate, says that it has no log, and finishes its deletion', async () => {
    const initContainers = [
      { name: 'once', image: 'x' },
      { name: 'sidecar', image: 'x', restartPolicy: 'Always' },
    ];
    const readinessGates = [{ conditionType: 'example.test/registered' }];
    const path = await create(collection('pods'), { containers, initContainers, readinessGates });
    const { status } = await reaches(path, has('Ready'));
    expect(status.initContainerStatuses.flatMap(({ state }) => Object.keys(state))).to.deep.equal([
      'terminated',
      'running',
    ]);
    expect(has('PodScheduled')(status)).to.exist;
    expect(await cluster.get(`${path}/log?container=main`)).to.equal('no container runs in a runbook sandbox\n');
    await cluster.send('DELETE', path);
    await gone(path);
  });

  it('leaves a pod that no node could run unscheduled', async () => {
    const greedy = [{ ...containers[0], resources: { requests: { cpu: '9000' } } }];
    for (const spec of [{ containers, nodeSelector: { disk: 'none' } }, { containers: greedy }]) {
      const { status } = await reaches(await create(collection('pods'), spec), has('PodScheduled', 'False'));
      expect([status.phase, status.conditions[0].reason]).to.deep.equal(['Pending', 'Unschedulable']);
    }
  });

  it('grows a volume with its claim, and removes it with its claim', async () => {
    const path = await create(collection('persistentvolumeclaims'), claim());
    const { spec } = await reaches(path, (status) => status.phase === 'Bound');
    await cluster.send('PATCH', path, { spec: { resources: { requests: { storage: '2Gi' } } } });
    await reaches(path, (status) => status.capacity.storage === '2Gi');
    await cluster.send('DELETE', path);
    await gone(`/api/v1/persistentvolumes/${spec.volumeName}`);
  });

  it("provides for a class that it lacks, but prefers the playbook's own volume", async () => {
    const own = await create('/api/v1/persistentvolumes', {
      storageClassName: namespace,
      accessModes: ['ReadWriteOnce'],
      capacity: { storage: '1Gi' },
      hostPath: { path: '/srv/data' },
    });
    await reaches(own, (status) => status.phase === 'Available');
    const bind = async (storageClassName: string) => {
      const path = await create(collection('persistentvolumeclaims'), claim({ storageClassName }));
      return (await reaches(path, (status) => status.phase === 'Bound')).spec.volumeName;
    };
    expect(own).to.match(new RegExp(`/${await bind(namespace)}$`));
    expect(await bind('gp3')).to.match(/^pvc-/);
  });

  it('gives a LoadBalancer an address', async () => {
    const path = await create(collection('services'), { type: 'LoadBalancer', ports: [{ port: 80 }] });
    const { status } = await reaches(path, ({ loadBalancer }) => loadBalancer.ingress);
    expect(status.loadBalancer.ingress[0].ip).to.match(/^192\.0\.2\./);
  });

  it('says why a webhook behind a Service cannot answer', async () => {
    const service = (await create(collection('services'), { ports: [{ port: 443 }] })).split('/').at(-1);
    const configurations = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations';
    const webhook = {
      name: 'check.example.test',
      clientConfig: { service: { namespace, name: service } },
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
      rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['secrets'] }],
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
    };
    await cluster.send('POST', configurations, { metadata: { name: namespace }, webhooks: [webhook] });
    const refusal = await eventually(async () => {
      const reply = await cluster.request('POST', `${collection('secrets')}?dryRun=All`, { metadata: { name: 'a' } });
      return reply.status >= 400 && reply.body.message;
    });
    await cluster.send('DELETE', `${configurations}/${namespace}`);
    expect(refusal).to.include('no container runs in a runbook sandbox');
  });
});
