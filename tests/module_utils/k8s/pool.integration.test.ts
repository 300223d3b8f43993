import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { systemClock } from '../../../module_utils/clock.ts';
import { isNotFound } from '../../../module_utils/errors.ts';
import { connect } from '../../../module_utils/k8s/client.ts';
import { MOST_IDLE } from '../../../module_utils/k8s/pool.ts';
import { CONFIG_MAPS } from '../../../module_utils/k8s/target.ts';
import { SharedResources } from '../../../module_utils/shared.ts';
import { eventually } from '../../support/cluster.ts';
import { tempFolder } from '../../support/folders.ts';
import { configMap, lamps, useBench } from '../../support/manifests.ts';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

describe('the connection pool', () => {
  const bench = useBench();
  let engine: SharedResources;
  beforeEach(() => (engine = new SharedResources()));
  afterEach(() => engine.dispose());

  /** One run of the engine, with a client for this user. */
  async function run(use, user = {}, signal = new AbortController().signal) {
    const resources = new SharedResources(engine);
    const secrets: string[] = [];
    const kubeconfig = {
      clusters: [{ name: 'a', cluster: { server: bench.proxy.url } }],
      users: [{ name: 'a', user }],
      contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
      'current-context': 'a',
    };
    const context = { checkMode: false, signal, clock: systemClock, env: {}, cwd: '/', shared: resources.get };
    try {
      return await use(
        connect({ kubeconfig }, { ...context, warn() {}, secret: (text) => secrets.push(text) }),
        secrets,
      );
    } finally {
      await resources.dispose();
    }
  }
  const count = (wanted) => bench.proxy.requests.filter(({ path }) => path === wanted).length;
  const look = (client) => Promise.all([client.resolve('ConfigMap'), client.cluster.identify()]);

  it('asks for discovery and identity once for each user, and keeps previews with the run', async () => {
    await run(async (client) => (await look(client)) && client.session.preview.namespaces.add('planned'));
    await run(async (client) => (await look(client)) && expect(client.session.preview.namespaces).to.be.empty);
    expect([count('/api/v1'), count('/api/v1/namespaces/kube-system')]).to.deep.equal([1, 1]);
    await run(look, { token: 'another-user' });
    expect(count('/api/v1')).to.equal(2);
  });

  it('closes the longest idle connection, and never one in use', async () => {
    await run(look, { token: 'idle' });
    await run(async (busy) => {
      for (let user = 0; user < MOST_IDLE; user++) await run(() => {}, { token: `user-${user}` });
      await look(busy);
    });
    await run(look);
    expect(count('/api/v1')).to.equal(2);
    await run(look, { token: 'idle' });
    expect(count('/api/v1')).to.equal(3);
  });

  it('notices a kind that came or went between runs', async () => {
    const { crd, group } = lamps();
    const [apiVersion, path] = [`${group}/v1`, `/apis/${group}/v1`];
    const isListed = async (client) => (await client.groups()).some((each) => each.apiVersion === apiVersion);
    expect(await run((client) => client.find('Lamp', apiVersion))).to.equal(undefined);
    expect(await run(isListed)).to.equal(false);
    await bench.cluster.send('POST', CRDS, crd);
    await eventually(() => bench.cluster.get(path));
    await eventually(() => run(isListed), 10);
    const resource = await run((client) => client.resolve('Lamp', apiVersion));
    await bench.cluster.send('DELETE', `${CRDS}/${crd.metadata.name}`);
    await eventually(async () => !(await bench.cluster.get(`${path}/lamps`)));
    await run(async (client) => {
      expect(await client.get({ resource, namespace: bench.namespace, name: 'a' })).to.equal(undefined);
      await eventually(async () => client.resolve('Lamp', apiVersion).then(() => false, isNotFound), 5);
    });
  });

  it("runs a plugin once, past its first caller's interrupt, and masks its token in every run", async () => {
    const folder = tempFolder();
    const [calls, go] = [join(folder, 'calls'), join(folder, 'go')];
    writeFileSync(calls, '');
    const script = `echo x >>${calls}; until [ -e ${go} ]; do /bin/sleep 0.02; done; echo '{"status": {"token": "learnt-token"}}'`;
    const user = { exec: { command: '/bin/sh', args: ['-c', script] } };
    const read = async (client, secrets) => (await client.json({ path: '/version' })) && secrets;
    const hasty = new AbortController();
    const [first, second] = [run(read, user, hasty.signal).catch((error) => error), run(read, user)];
    await eventually(() => readFileSync(calls, 'utf8'));
    hasty.abort('enough');
    expect(await first).to.equal('enough');
    writeFileSync(go, '');
    expect(await second).to.include('learnt-token');
    expect(await run((_client, secrets) => secrets, user)).to.include('learnt-token');
    expect(readFileSync(calls, 'utf8')).to.equal('x\n');
  });

  it('reads a token file again in each run', async () => {
    const tokenFile = join(tempFolder(), 'token');
    for (const token of ['first', 'second']) {
      writeFileSync(tokenFile, token);
      await run((client) => client.get({ resource: CONFIG_MAPS, namespace: 'default', name: 'a' }), { tokenFile });
      expect(bench.proxy.requests.at(-1)?.headers.authorization).to.equal(`Bearer ${token}`);
    }
  });

  it("does not let one task's timeout fail another that shares its discovery", async () => {
    let release;
    const held = new Promise<void>((resolve) => (release = resolve));
    bench.proxy.options.fault = ({ path }) => (path === '/api/v1' ? held : undefined);
    const info = { k8s_info: { kind: 'ConfigMap' }, depends_on: [] };
    const tasks = [
      { name: 'hasty', ...info, timeout: 1 },
      { name: 'patient', ...info },
    ];
    const played = await bench.run(tasks, { onEvent: ({ type }) => type === 'task_complete' && release() });
    expect([played.task('hasty').status, played.task('patient').status]).to.deep.equal(['failed', 'ok']);
    expect(count('/api/v1')).to.equal(1);
  });
});

describe("a gateway's plain 404", () => {
  const bench = useBench();
  const clock = { now: Date.now, sleep: (ms, signal) => systemClock.sleep(ms < 1000 ? 0 : ms, signal) };

  for (const lost of ['/namespaces/', '/apis/apps/']) {
    it(`is an error when the rest of the server answers, and ${lost} does not`, async () => {
      await bench.k8s({ definition: configMap('a') });
      bench.proxy.options.fault = ({ path }) => (path.includes(lost) ? { status: 404, body: 'no backend' } : undefined);
      const kinds = [
        { kind: 'Deployment', api_version: 'apps/v1' },
        ...(lost === '/namespaces/' ? [{ kind: 'ConfigMap' }] : []),
      ];
      const tasks = kinds.flatMap((kind) => [
        { k8s_info: kind },
        { k8s_info: { ...kind, name: 'a' } },
        { k8s: { ...kind, name: 'a', state: 'absent' } },
        { k8s: { ...kind, name: 'a', state: 'patched' } },
      ]);
      const { results } = await bench.run(tasks, { clock });
      expect(results).to.have.length(tasks.length);
      for (const { msg } of results) expect(msg).to.include('no backend (404 Not Found)');
    });
  }
});
