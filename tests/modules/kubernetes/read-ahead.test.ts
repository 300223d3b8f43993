import { expect } from 'chai';
import fc from 'fast-check';
import { systemClock } from '../../../module_utils/clock.ts';
import { type TestCluster, testCluster } from '../../support/cluster.ts';
import { type FaultProxy, startFaultProxy } from '../../support/fault-proxy.ts';
import { play, succeeded } from '../../support/play.ts';

const NAMES = Array.from({ length: 12 }, (_, index) => `map-${index}`);

describe('reading ahead of later tasks', () => {
  let cluster: TestCluster;
  let proxy: FaultProxy;
  before(async () => {
    cluster = await testCluster();
    proxy = await startFaultProxy(cluster, { delay: 5 });
  });
  afterEach(() => delete proxy.options.fault);
  after(() => proxy?.close());

  async function filled(kind = 'configmaps') {
    const namespace = await cluster.namespace();
    const path = `/api/v1/namespaces/${namespace}/${kind}`;
    await Promise.all(NAMES.map((name) => cluster.send('POST', path, { metadata: { name }, data: { key: 'same' } })));
    return { namespace, path };
  }
  const keep = (namespace: string, name: string, key = 'same', kind = 'ConfigMap') => ({
    k8s: { kind, namespace, name, definition: { data: { key } } },
  });
  async function run(tasks: object[], options = {}) {
    proxy.requests.length = 0;
    const playbook = `${JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }])}\n`;
    return succeeded(await play(playbook, { env: { ...cluster.env, KUBECONFIG: proxy.kubeconfig }, ...options }));
  }
  const readsOf = (path: string) => proxy.requests.filter((request) => request.path.startsWith(`${path}/`)).length;
  /** A command that edits an object behind runbook's back. */
  const editBy = (path: string, key: string) => {
    const request = {
      method: 'PATCH',
      headers: { 'content-type': 'application/merge-patch+json' },
      body: JSON.stringify({ data: { key } }),
    };
    return `'${process.execPath}' -e 'fetch("${proxy.url}${path}", JSON.parse(atob("${btoa(JSON.stringify(request))}")))'`;
  };

  it('saves requests and gives the very same results, unless it is turned off', async () => {
    const { namespace, path } = await filled();
    const tasks = NAMES.map((name) => keep(namespace, name));
    const on = await run(tasks);
    expect(readsOf(path)).to.be.below(NAMES.length);
    const off = await run(tasks, { readAhead: false });
    expect(readsOf(path)).to.equal(NAMES.length);
    expect(JSON.stringify(on.tasks)).to.equal(JSON.stringify(off.tasks));
  });

  it('never lists Secrets, and says nothing when a list is forbidden', async () => {
    const secrets = await filled('secrets');
    await run(NAMES.map((name) => keep(secrets.namespace, name, 'same', 'Secret')));
    expect(proxy.requests.map(({ path }) => path)).to.not.include(secrets.path);

    const { namespace, path } = await filled();
    proxy.options.fault = (request) => (request.path === path ? { status: 403 } : undefined);
    const { warnings, stats } = await run(NAMES.map((name) => keep(namespace, name)));
    expect([warnings, stats.changed]).to.eql([[], 0]);
    expect(proxy.requests.filter((request) => request.path === path)).to.have.length(1);
  });

  it('gives no answer that is more than a second old', async () => {
    const { namespace, path } = await filled();
    let skew = 0;
    const clock = { ...systemClock, now: () => Date.now() + skew };
    const onEvent = (event: any) => event.type === 'task_start' && event.task.name === 'last' && (skew = 1100);
    const tasks = [
      ...NAMES.slice(1).map((name) => keep(namespace, name)),
      { name: 'last', ...keep(namespace, NAMES[0]) },
    ];
    await run(tasks, { clock, onEvent });
    expect(proxy.requests.map((request) => request.path)).to.include(`${path}/${NAMES[0]}`);
  });

  describe('on a first run', () => {
    const LAST = NAMES.at(-1)!;
    /** Creates all the names, while someone else makes the last one just after the list has shown it missing. */
    async function overtaken(last: (namespace: string) => object) {
      const namespace = await cluster.namespace();
      const path = `/api/v1/namespaces/${namespace}/configmaps`;
      proxy.options.fault = async ({ writes, body }) => {
        if (writes && body.includes(`"${NAMES.at(-2)}"`))
          await cluster.send('POST', path, { metadata: { name: LAST }, data: { key: 'theirs', more: 'theirs' } });
      };
      const { tasks } = await run([...NAMES.slice(0, -1).map((name) => keep(namespace, name)), last(namespace)]);
      return tasks.at(-1)!;
    }

    it('creates without reading each object first', async () => {
      const namespace = await cluster.namespace();
      const { stats } = await run(NAMES.map((name) => keep(namespace, name)));
      expect(stats.changed).to.equal(NAMES.length);
      expect(readsOf(`/api/v1/namespaces/${namespace}/configmaps`)).to.be.below(NAMES.length / 2);
    });

    it('patches an object that someone has made in the meantime', async () => {
      const { result } = await overtaken((namespace) => keep(namespace, LAST));
      expect([result.method, result.result.data]).to.eql(['update', { key: 'same', more: 'theirs' }]);
    });

    it('patches it too when the definition would be refused as a new object', async () => {
      const definition = { data: { key: 'same' }, metadata: { annotations: { $patch: 'replace' } } };
      const { result } = await overtaken((namespace) => ({
        k8s: { kind: 'ConfigMap', namespace, name: LAST, definition },
      }));
      expect([result.method, result.result.data]).to.eql(['update', { key: 'same', more: 'theirs' }]);
    });

    it('removes it, and does not report a change that an apply does not make', async () => {
      const address = (namespace: string) => ({ kind: 'ConfigMap', namespace, name: LAST });
      const removed = await overtaken((namespace) => ({ k8s: { ...address(namespace), state: 'absent' } }));
      const applied = await overtaken((namespace) => ({
        k8s: { ...address(namespace), apply: true, server_side_apply: { field_manager: 'test' } },
      }));
      expect([removed.status, applied.status]).to.eql(['changed', 'ok']);
    });
  });

  it('changes no result, whatever edits an object between the tasks', async () => {
    const step = fc.record({
      by: fc.constantFrom('k8s', 'absent', 'json_patch', 'shell', 'pipe', 'uri', 'nothing'),
      name: fc.constantFrom(...NAMES.slice(8)),
    });
    const outcome = async (steps: { by: string; name: string }[], readAhead: boolean) => {
      const { namespace, path } = await filled();
      const edits = (name: string): Record<string, object> => ({
        k8s: keep(namespace, name, 'other'),
        absent: { k8s: { kind: 'ConfigMap', namespace, name, state: 'absent' } },
        json_patch: {
          k8s_json_patch: {
            kind: 'ConfigMap',
            namespace,
            name,
            patch: [{ op: 'add', path: '/data/key', value: 'other' }],
          },
        },
        shell: { shell: { cmd: editBy(`${path}/${name}`, 'other') } },
        pipe: { set_fact: { out: "{{ lookup('pipe', edit) }}" }, vars: { edit: editBy(`${path}/${name}`, 'other') } },
        uri: { uri: { url: `${proxy.url}${path}/${name}`, method: 'DELETE' } },
        nothing: { debug: {} },
      });
      const reads = NAMES.slice(0, 6).map((name) => keep(namespace, name));
      const tasks = steps.flatMap(({ by, name }) => [...reads, edits(name)[by], keep(namespace, name)]);
      const played = await run(tasks, { readAhead });
      return played.tasks.map(({ status, result }) => [status, result.result?.data]);
    };
    const everyKind = ['k8s', 'absent', 'json_patch', 'shell', 'pipe', 'uri'].map((by) => ({ by, name: NAMES[9] }));
    await fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 4 }), async (steps) => {
        expect(await outcome(steps, true)).to.eql(await outcome(steps, false));
      }),
      { seed: 22, numRuns: 3, examples: [[everyKind]] },
    );
  });
});
