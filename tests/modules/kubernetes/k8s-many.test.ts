import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { eventually } from '../../support/cluster.ts';
import { randomFaults } from '../../support/fault-proxy.ts';
import { configMap, deployment, secret, service, useBench } from '../../support/manifests.ts';

const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(`n-${index}`, index));

describe('k8s: long manifests', () => {
  const bench = useBench();
  const names = async (namespace) =>
    (await bench.cluster.get(`/api/v1/namespaces/${namespace}/configmaps`)).items
      .map(({ metadata }) => metadata.name)
      .filter((name) => name.startsWith('n-'));
  const summary = ({ changed, method, result }) => [changed, method, result.kind, result.metadata?.name, result.data];

  it('asks about each API once, and reads an unchanged object once', async () => {
    // Two of a kind are too few to read ahead.
    const tasks = [...numbered(2, (name) => configMap(name)), ...numbered(2, (name) => deployment(name))].map(
      (definition) => ({ k8s: { definition } }),
    );
    await bench.run(tasks);
    bench.proxy.requests.length = 0;
    await bench.run(tasks);
    expect(bench.proxy.requests.map(({ method }) => method)).to.deep.equal(Array(4 + 2).fill('GET'));
  });

  it('reads many unchanged objects of a kind with one list, and sees a hand edit among them', async () => {
    const definition = numbered(30, (name) => configMap(name));
    await bench.k8s({ definition });
    await bench.cluster.send('PATCH', bench.path('configmaps/n-17'), { data: { key: 'edited' } });
    bench.proxy.requests.length = 0;
    const { result } = await bench.k8s({ definition });
    expect(result.results.filter((each) => each.changed).map((each) => each.result.metadata.name)).to.deep.equal([
      'n-17',
    ]);
    expect(bench.proxy.requests.filter(({ path }) => path.includes('/configmaps'))).to.have.length(3);
  });

  it('overlaps writes of one kind, keeps the order between kinds, and gives the results of a serial run', async () => {
    const definition = [
      ...numbered(12, (name) => configMap(name)),
      configMap('n-3', { second: 'mention' }),
      { ...configMap('n-3'), kind: 'configmaps' },
      ...numbered(4, (name) => secret(name, { key: 'value' })),
      configMap('n-last'),
    ];
    const namespace = await bench.cluster.namespace('serial');
    const serial = await bench.run(definition.map((one) => ({ k8s: { definition: one, namespace } })));
    expect(bench.proxy.mostWritesAtOnce).to.equal(1);
    bench.proxy.requests.length = 0;
    bench.proxy.options.delay = 10;
    const { result } = await bench.k8s({ definition });
    expect(bench.proxy.mostWritesAtOnce).to.be.above(1);
    expect(result.results.map(summary)).to.deep.equal(serial.results.map(summary));
    const versions = result.results.map((each) => Number(each.result.metadata.resourceVersion));
    expect(Math.max(...versions.slice(0, 14))).to.be.below(Math.min(...versions.slice(14, 18)));
    expect(Math.max(...versions.slice(14, 18))).to.be.below(versions[18]);
  });

  it('writes nothing past a bad document, as a serial run would not', async () => {
    bench.proxy.options.delay = 10;
    const result = await bench.k8s({
      definition: numbered(24, (name, index) => configMap(name, { [index === 9 ? 'bad key' : 'key']: '1' })),
    });
    expect(result.msg).to.include('[object 10 of 24]');
    expect(await names(bench.namespace)).to.have.members(numbered(9, (name) => name));
  });

  it('writes nothing past a ConfigMap that an admission policy refuses', async () => {
    const { cluster, namespace } = bench;
    const api = '/apis/admissionregistration.k8s.io/v1';
    const metadata = { name: namespace };
    const rule = { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['configmaps'] };
    const validations = [{ expression: `request.namespace != '${namespace}' || object.metadata.name != 'n-9'` }];
    await cluster.send('POST', `${api}/validatingadmissionpolicies`, {
      metadata,
      spec: { matchConstraints: { resourceRules: [rule] }, validations },
    });
    try {
      await cluster.send('POST', `${api}/validatingadmissionpolicybindings`, {
        metadata,
        spec: { policyName: namespace, validationActions: ['Deny'] },
      });
      const rehearse = () => cluster.request('POST', `${bench.path('configmaps')}?dryRun=All`, configMap('n-9'));
      await eventually(async () => (await rehearse()).status === 422);
      bench.proxy.options.delay = 10;
      const result = await bench.k8s({ definition: numbered(40, (name) => configMap(name)) });
      expect(result.msg).to.include('[object 10 of 40]');
      expect(await names(namespace)).to.have.members(numbered(9, (name) => name));
    } finally {
      await cluster.request('DELETE', `${api}/validatingadmissionpolicybindings/${namespace}`);
      await cluster.request('DELETE', `${api}/validatingadmissionpolicies/${namespace}`);
    }
  });

  it('fills a quota in the order of the manifest', async () => {
    const quota = { kind: 'ResourceQuota', metadata: { name: 'few' }, spec: { hard: { secrets: '5' } } };
    const counted = {
      k8s_info: { kind: 'ResourceQuota' },
      register: 'quotas',
      until: 'quotas.resources[0].status.used is defined',
      delay: 0.1,
      retries: 200,
    };
    const { results } = await bench.run([
      { k8s: { definition: quota } },
      counted,
      { k8s: { definition: numbered(12, (name) => secret(name, {})) } },
    ]);
    expect(results[2].msg).to.include('exceeded quota').and.to.include('[object 6 of 12]');
    expect(results[2].result.results).to.have.length(6);
  });

  it('patches an object that appears between its read and its create', async () => {
    bench.proxy.options.fault = async ({ method }) => {
      if (method === 'POST')
        await bench.cluster.send('POST', bench.path('configmaps'), configMap('a', { theirs: '1' }));
    };
    const result = await bench.k8s({ definition: configMap('a') });
    expect(result).to.include({ changed: true, method: 'update' });
    expect(result.result.data).to.deep.equal({ key: 'value', theirs: '1' });
  });

  describe('with one request in five spoiled', () => {
    const seeds = Number(process.env.RUNBOOK_FAULT_SEEDS ?? 2);
    const conflict = { kind: 'Status', reason: 'Conflict', message: 'the object has been modified', code: 409 };
    const faults = [
      'reset',
      'lose-reply',
      'cut',
      { status: 429, body: 'Too many requests' },
      { status: 503, body: 'unavailable' },
    ];
    const makers = [
      (name, n) => configMap(name, { n }),
      (name, n) => secret(name, { n }),
      (name, n) => service(name, [{ port: 80 + Number(n) }], { clusterIP: 'None' }),
    ];
    const objects = (version) => [
      ...numbered(195, (name, index) => makers[Math.floor(index / 65)](name, index % 4 === 0 ? version : '1')),
      ...numbered(5, (name) => deployment(name, { minReadySeconds: Number(version) })),
    ];
    const tasks = [
      { k8s: { definition: objects('1'), apply: true, wait: true } },
      { k8s: { definition: objects('2'), apply: true, wait: true } },
      { k8s: { definition: objects('3').slice(0, 20) } },
      { k8s: { definition: objects('3').slice(50, 80), state: 'absent', wait: true } },
      { k8s: { definition: numbered(5, () => ({ kind: 'ConfigMap', metadata: { generateName: 'made-' } })) } },
      ...numbered(5, () => ({
        k8s_json_patch: {
          kind: 'Deployment',
          name: 'n-0',
          patch: [{ op: 'add', path: '/spec/template/spec/containers/0/command/-', value: 'more' }],
        },
      })),
    ];

    // Shortens the pauses between tries, and leaves timeouts as they are.
    const clock = { now: Date.now, sleep: (ms, signal) => sleep(ms < 900 ? ms / 10 : ms, undefined, { signal }) };

    async function outcome() {
      const run = await bench.run(tasks, { clock });
      expect(run.errors).to.deep.equal([]);
      const lists = await Promise.all(
        ['configmaps', 'secrets', 'services', 'deployments'].map((kind) => bench.live(kind)),
      );
      return {
        changed: run.results.map(({ changed, result }) => result.results?.map((each) => each.changed) ?? changed),
        summary: run.events.find((event) => event.type === 'change_summary').changes,
        cluster: lists.map(({ items }) =>
          items.map(({ metadata, data, spec }) => [metadata.generateName ?? metadata.name, data, spec]),
        ),
      };
    }

    let clean;
    for (let seed = 0; seed < seeds; seed++) {
      it(`ends with the cluster and the changes of a clean run (seed ${seed})`, async () => {
        clean ??= await outcome();
        bench.namespace = await bench.cluster.namespace('spoiled');
        const pick = randomFaults(seed, 5, [...faults, { status: 409, body: conflict }]);
        // Only a write can meet a conflict.
        bench.proxy.options.fault = ({ method }) =>
          [pick()].map((fault) => (fault?.status === 409 && method === 'GET' ? 'reset' : fault))[0];
        expect(await outcome()).to.deep.equal(clean);
      });
    }
  });
});
