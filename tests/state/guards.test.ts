import { expect } from 'chai';
import { eventually } from '../support/cluster.ts';
import { noteChart } from '../support/helm.ts';
import { succeeded } from '../support/play.ts';
import { stateBench } from './support.ts';

describe('the guards before a deletion', () => {
  let b: Awaited<ReturnType<typeof stateBench>>;
  let base: object;
  const storage = {
    accessModes: ['ReadWriteOnce'],
    storageClassName: 'none',
    resources: { requests: { storage: '1Mi' } },
  };
  const object = (kind: string, name: string, more = {}) => ({ ...b.object(name), kind, ...more });
  const task = (definition: any) => ({ name: definition.metadata.name, k8s: { definition } });
  const path = (plural: string, name = '') => `/api/v1/namespaces/${b.namespace}/${plural}/${name}`;
  const workload = (kind: string, name: string, pod: object, more = {}) =>
    object(kind, name, {
      apiVersion: 'apps/v1',
      spec: {
        selector: { matchLabels: { name } },
        template: {
          metadata: { labels: { name } },
          spec: {
            terminationGracePeriodSeconds: 0,
            nodeSelector: { never: 'scheduled' },
            containers: [{ name: 'main', image: 'busybox' }],
            ...pod,
          },
        },
        ...more,
      },
    });
  const ownedBy = async (name: string) => {
    const { uid } = (await b.cluster.get(path('configmaps', name))).metadata;
    return { ownerReferences: [{ apiVersion: 'v1', kind: 'ConfigMap', name, uid }] };
  };

  beforeEach(async () => {
    b = await stateBench();
    base = b.task('base');
  });

  it('keeps the owner of a PVC, at any depth, until --allow PVC', async () => {
    succeeded(await b.play([base, b.task('owner')]));
    await b.cluster.send('POST', b.maps, b.object('between', await ownedBy('owner')));
    const metadata = { name: 'data', ...(await ownedBy('between')) };
    await b.cluster.send('POST', path('persistentvolumeclaims'), { metadata, spec: storage });
    expect((await b.prune([base])).text).to.include(
      'PersistentVolumeClaim/data would go with it, which needs --allow PVC',
    );
    expect(await b.live()).to.include('owner');
    succeeded(await b.prune([base], { allow: ['PVC'] }));
    expect(await b.live()).to.not.include('owner');
  });

  it('keeps the owner of any object that is marked to keep, unless another owner stays', async () => {
    succeeded(await b.play([base, b.task('sole'), b.task('joint')]));
    const annotations = { 'runbook.io/keep': 'true' };
    const joint = [await ownedBy('joint'), await ownedBy('base')].flatMap(({ ownerReferences }) => ownerReferences);
    await b.cluster.send('POST', path('secrets'), { metadata: { name: 'a', annotations, ...(await ownedBy('sole')) } });
    await b.cluster.send('POST', path('secrets'), { metadata: { name: 'b', annotations, ownerReferences: joint } });
    expect((await b.prune([base], { allow: ['PVC'] })).text).to.include('Secret/a would go with it, and has');
    expect(await b.live()).to.eql(['base', 'sole']);
  });

  it('keeps a renamed StatefulSet that deletes its PVCs', async () => {
    const more = {
      persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' },
      volumeClaimTemplates: [{ metadata: { name: 'data', annotations: { 'runbook.io/keep': 'true' } }, spec: storage }],
    };
    const database = (name: string) => task(workload('StatefulSet', name, {}, more));
    succeeded(await b.play([base, database('db')]));
    await eventually(
      async () => (await b.cluster.get(path('persistentvolumeclaims', 'data-db-0')))?.metadata.ownerReferences,
    );
    for (const allow of [[], ['PVC']] as const) succeeded(await b.prune([base, database('database')], { allow }));
    expect(b.recorded()).to.eql(['base', 'db', 'database']);
  });

  it('keeps a release with a PVC until --allow PVC', async () => {
    const chart_ref = noteChart({
      'templates/note.yaml': JSON.stringify(object('PersistentVolumeClaim', 'data', { spec: storage })),
    });
    succeeded(await b.play([base, { helm: { name: 'db', namespace: b.namespace, chart_ref } }]));
    expect((await b.prune([base])).text).to.include('PersistentVolumeClaim/data, and deleting it needs --allow PVC');
    expect((await b.run(['delete', '--yes', `release/${b.namespace}/db`])).text).to.include('needs --allow PVC');
    succeeded(await b.prune([base], { allow: ['PVC'] }));
    expect(b.recorded()).to.eql(['base']);
  });

  it('keeps what a remaining workload uses, and deletes it together with that workload', async () => {
    const app = task(
      workload('Deployment', 'app', {
        serviceAccountName: 'robot',
        imagePullSecrets: [{ name: 'registry' }],
        containers: [{ name: 'main', image: 'busybox', envFrom: [{ configMapRef: { name: 'settings' } }] }],
        volumes: [
          { name: 'a', persistentVolumeClaim: { claimName: 'data' } },
          { name: 'b', projected: { sources: [{ secret: { name: 'login' } }] } },
        ],
      }),
    );
    const used = [
      object('ServiceAccount', 'robot'),
      object('Secret', 'registry'),
      object('Secret', 'login'),
      object('ConfigMap', 'settings'),
      object('PersistentVolumeClaim', 'data', { spec: storage }),
    ];
    succeeded(await b.play([base, app, ...used.map(task), b.task('login', { name: 'unused' })]));
    await eventually(async () => (await b.cluster.get(path('pods'))).items.length > 0);
    expect((await b.prune([base, app], { allow: ['PVC'] })).text).to.match(
      /settings: held \(it is still used by \w+\/app/,
    );
    expect(b.recorded()).to.eql(['base', 'app', ...used.map(({ metadata }) => metadata.name)]);
    succeeded(await b.prune([base], { allow: ['PVC'] }));
    expect(b.recorded()).to.eql(['base']);
  });

  it('keeps what only the old pod of an unfinished rollout uses', async () => {
    const pod = (name: string) => ({ volumes: [{ name: 'a', configMap: { name } }] });
    const tasks = (name: string) => [
      b.task(name, { name: 'config' }),
      task(workload('Deployment', 'app', pod(name), { minReadySeconds: 500 })),
    ];
    succeeded(await b.play(tasks('one')));
    await eventually(async () => (await b.cluster.get(path('pods'))).items.length > 0);
    succeeded(await b.prune(tasks('two')));
    expect(await b.live()).to.eql(['one', 'two']);
  });
});
