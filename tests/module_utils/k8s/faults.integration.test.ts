import { expect } from 'chai';
import { startSandbox } from '../../../sandbox/index.ts';
import { connect, eventually, sandboxEnv } from '../../support/cluster.ts';
import { configMap, deployment, spoil, useBench } from '../../support/manifests.ts';
import { playTasks } from '../../support/play.ts';

/** Records each pause in place of taking it. */
function hastyClock() {
  const pauses: number[] = [];
  return {
    pauses,
    now: () => Date.now(),
    sleep: async (milliseconds, signal) => (milliseconds >= 10_000 ? never(signal) : void pauses.push(milliseconds)),
  };
}

function never(signal?: AbortSignal) {
  return new Promise<void>((_, reject) => signal?.addEventListener('abort', () => reject(signal.reason)));
}

describe('API faults', () => {
  const bench = useBench();
  const onObjects = ({ path }) => path.includes('/configmaps');
  const onWrites = ({ writes }) => writes;
  const info = { k8s_info: { kind: 'ConfigMap', name: 'a' } };

  it('waits as long as Retry-After asks', async () => {
    const clock = hastyClock();
    bench.proxy.options.fault = spoil(onWrites, {
      status: 429,
      body: 'Too many requests',
      headers: { 'retry-after': '2' },
    });
    expect(await bench.k8s({ definition: configMap('a') }, { clock })).to.include({ changed: true, failed: false });
    expect(clock.pauses).to.include(2000);
  });

  it('backs off, gives up after ten tries, and shows a plain-text error', async () => {
    const clock = hastyClock();
    bench.proxy.options.fault = (request) =>
      onObjects(request) ? { status: 503, body: 'upstream is away\n' } : undefined;
    const { results } = await bench.run([info], { clock });
    expect(results[0].msg).to.equal('Failed to retrieve requested object: upstream is away (503 Service Unavailable)');
    expect(bench.proxy.requests.filter(onObjects)).to.have.length(10);
    expect(Math.max(...clock.pauses)).to.be.above(50 * Math.min(...clock.pauses));
  });

  it('does not repeat an error that will not pass', async () => {
    const tooLarge = { status: 500, body: { kind: 'Status', message: 'etcdserver: request is too large' } };
    bench.proxy.options.fault = spoil(onWrites, tooLarge);
    expect((await bench.k8s({ definition: configMap('a') })).msg).to.include('request is too large');
    expect(bench.proxy.requests.filter(onWrites)).to.have.length(1);
  });

  it('gives a stalled request a deadline, and tries again', async () => {
    bench.proxy.options.fault = spoil(onWrites, 'stall');
    const result = await bench.k8s({ definition: configMap('a') }, { env: { RUNBOOK_REQUEST_TIMEOUT: '0.5' } });
    expect(result).to.include({ changed: true, failed: false });
  });

  it('counts each write whose answer was lost once, and as a change', async () => {
    await bench.k8s({ definition: deployment('web') });
    let lose = false;
    bench.proxy.options.fault = ({ writes }) => (writes && (lose = !lose) ? 'lose-reply' : undefined);
    const { results } = await bench.run([
      { k8s: { definition: configMap('a') } },
      { k8s: { definition: configMap('a', { key: 'patched' }) } },
      { k8s: { definition: configMap('a', { key: 'applied' }), apply: true } },
      { k8s: { definition: configMap('a', { key: 'replaced' }), force: true } },
      { k8s: { definition: configMap('a'), state: 'absent' } },
      { k8s: { kind: 'Secret', generate_name: 'once-' } },
      {
        k8s_json_patch: {
          kind: 'Deployment',
          name: 'web',
          patch: [{ op: 'add', path: '/spec/template/spec/containers/0/command/-', value: 'once' }],
        },
      },
    ]);
    expect(results.map(({ changed, msg }) => msg ?? changed)).to.deep.equal(Array(7).fill(true));
    expect((await bench.live('secrets')).items).to.have.length(1);
    expect((await bench.live('deployments/web')).spec.template.spec.containers[0].command).to.deep.equal([
      'sleep',
      '3600',
      'once',
    ]);
  });

  it("runs a race again, keeping the other writer's change, but not against the user's own resourceVersion", async () => {
    const { result } = await bench.k8s({ definition: configMap('a'), apply: true });
    let raced = false;
    bench.proxy.options.fault = async ({ writes }) => {
      if (writes && !raced)
        raced = await bench.cluster.send('PATCH', bench.path('configmaps/a'), { data: { theirs: '1' } });
    };
    const { results } = await bench.run([
      { k8s: { definition: configMap('a', { key: 'new' }), apply: true } },
      { k8s: { definition: configMap('a', { key: 'stale' }, { resourceVersion: result.metadata.resourceVersion }) } },
    ]);
    expect(results[0].result.data).to.deep.equal({ key: 'new', theirs: '1' });
    expect(results[1]).to.include({ failed: true, reason: 'Conflict' });
  });

  it("does not take someone else's object for its own lost create", async () => {
    bench.proxy.options.fault = async ({ method }) => {
      if (method !== 'POST' || (await bench.live('configmaps/a'))) return undefined;
      await bench.cluster.send('POST', bench.path('configmaps'), configMap('a', { key: 'theirs' }));
      return 'reset';
    };
    expect(await bench.k8s({ definition: configMap('a') })).to.nested.include({
      method: 'update',
      'result.data.key': 'value',
    });
  });

  it('reads every page of a list, and starts over when a page has expired', async () => {
    const make = (index) => bench.cluster.send('POST', bench.path('secrets'), { metadata: { name: `n-${index}` } });
    for (let first = 0; first < 510; first += 30)
      await Promise.all(Array.from({ length: 30 }, (_, index) => make(first + index)));
    bench.proxy.options.fault = spoil(({ query }) => query.has('continue'), undefined, { status: 410 });
    const { results } = await bench.run([{ k8s_info: { kind: 'Secret' } }, { k8s_info: { kind: 'Secret' } }]);
    expect(results.map(({ resources }) => resources.length)).to.deep.equal([510, 510]);
  });

  it('never reads a forbidden, lost or wrong server as "no such object"', async () => {
    const tasks = [
      { k8s_info: { api_version: 'apps/v1', kind: 'Deployment' } },
      info,
      { k8s: { kind: 'ConfigMap', name: 'a', state: 'absent' } },
      { k8s: { kind: 'ConfigMap', name: 'a', state: 'patched' } },
    ];
    const faults = [
      { status: 403 },
      { status: 401 },
      { status: 404, body: 'default backend' },
      { status: 200, body: '<html>' },
      'reset',
    ];
    for (const fault of faults) {
      for (const spared of ['/api/v1', 'nothing']) {
        bench.proxy.options.fault = ({ path }) => (path === spared ? undefined : fault);
        const run = await bench.run(tasks, { clock: hastyClock() });
        expect(
          run.tasks.map((task) => task.status),
          JSON.stringify([fault, spared]),
        ).to.deep.equal(tasks.map(() => 'failed'));
      }
    }
  });

  it('does not follow a redirect', async () => {
    bench.proxy.options.fault = spoil(onObjects, {
      status: 307,
      headers: { location: `${bench.proxy.url}/elsewhere` },
    });
    expect((await bench.run([info])).results[0].msg).to.include('which is not followed');
    expect(bench.proxy.requests.map(({ path }) => path)).not.to.include('/elsewhere');
  });
});

describe('a dead aggregated API', () => {
  it('spoils only its own kinds, and is not taken for an absent one', async () => {
    // It would hold up the deletion of namespaces, so it gets a control plane of its own.
    const sandbox = await startSandbox({ env: await sandboxEnv() });
    try {
      const cluster = await connect(sandbox.kubeconfig);
      const spec = {
        group: 'dead.example.test',
        version: 'v1beta9',
        groupPriorityMinimum: 1,
        versionPriority: 1,
        insecureSkipTLSVerify: true,
        service: { name: 'none', namespace: 'default' },
      };
      const services = '/apis/apiregistration.k8s.io/v1/apiservices';
      await cluster.send('POST', services, { metadata: { name: 'v1beta9.dead.example.test' }, spec });
      await eventually(async () => (await cluster.request('GET', '/apis/dead.example.test/v1beta9')).status === 503);
      const described = {
        k8s_cluster_info: {},
        register: 'cluster',
        until: 'cluster.warnings is defined',
        delay: 0,
        retries: 1000,
      };
      const run = await playTasks(
        [
          described,
          { k8s_info: { kind: 'Deployment' } },
          { k8s_info: { kind: 'Ghost', api_version: 'v1beta9' }, ignore_errors: true },
          {
            k8s: { kind: 'Ghost', api_version: 'dead.example.test/v1beta9', name: 'a', state: 'absent' },
            ignore_errors: true,
          },
        ],
        { env: cluster.env, clock: hastyClock() },
      );
      expect(run.tasks.map((task) => task.status)).to.deep.equal(['ok', 'ok', 'failed', 'failed']);
      expect(run.warnings).to.include('The API dead.example.test/v1beta9 is unavailable, and is left out');
    } finally {
      await sandbox.stop();
    }
  });
});
