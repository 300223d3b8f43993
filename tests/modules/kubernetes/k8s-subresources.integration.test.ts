import { execFileSync } from 'node:child_process';
import { expect } from 'chai';
import { eventually, testCluster, uniqueName } from '../../support/cluster.ts';
import { tempFolder } from '../../support/folders.ts';
import { configMap, deployment, lamps, service, useBench } from '../../support/manifests.ts';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

describe('subresources', () => {
  const bench = useBench();
  const scale = { specReplicasPath: '.spec.bulbs', statusReplicasPath: '.status.bulbs' };
  const { crd, group, lamp } = lamps({ subresources: { status: {}, scale } });
  const address = () => ({ api_version: `${group}/v1`, kind: 'Lamp', name: 'a', namespace: bench.namespace });
  const live = () => bench.cluster.get(`/apis/${group}/v1/namespaces/${bench.namespace}/lamps/a`);
  const changes = ({ results }) => results.map(({ changed, failed, msg }) => (failed ? msg : changed));
  const status = (args) => ({ 'operator_sdk.util.k8s_status': { ...address(), ...args } });
  const create = { k8s: { definition: lamp('a', { spec: { bulbs: 1 } }) } };

  before(async () => {
    const cluster = await testCluster();
    await cluster.send('POST', CRDS, crd);
    await eventually(() => cluster.get(`/apis/${group}/v1`));
  });
  after(async () => (await testCluster()).send('DELETE', `${CRDS}/${crd.metadata.name}`));

  it('k8s_status merges fields, and conditions by type', async () => {
    const ready = { type: 'Ready', status: true, reason: 'Lit', lastTransitionTime: '2026-01-01T00:00:00Z' };
    const run = await bench.run([
      create,
      status({ status: { colours: ['red', 'blue'], spare: 1 }, conditions: [{ type: 'Wired', status: 'Unknown' }] }),
      status({ status: { spare: null }, conditions: [ready] }),
      status({
        status: { spare: null, colours: ['blue'] },
        conditions: [{ ...ready, lastTransitionTime: '2026-02-02T00:00:00Z' }],
      }),
      status({ status: { colours: ['blue'] }, replace_lists: true }),
      status({ status: { conditions: [{ type: 'Wired', status: 'False' }] } }),
    ]);
    expect(changes(run)).to.deep.equal([true, true, true, false, true, true]);
    expect((await live()).status).to.deep.equal({
      colours: ['blue'],
      conditions: [
        { type: 'Wired', status: 'False' },
        { ...ready, status: 'True' },
      ],
    });
    const replace = status({ status: { only: 1 }, force: true });
    const preview = await bench.run([replace], { check: true, diff: true });
    expect(preview.results[0].diff.after.status).to.deep.equal({ only: 1 });
    expect(changes(await bench.run([replace, replace]))).to.deep.equal([true, false]);
    expect((await live()).status).to.deep.equal({ only: 1 });
  });

  it('k8s_status keeps a condition that someone writes between its read and its write', async () => {
    await bench.run([create]);
    const theirs = { status: { conditions: [{ type: 'Theirs', status: 'True' }] } };
    let raced;
    bench.proxy.options.fault = async ({ writes, path }) => {
      if (writes) raced ??= await bench.cluster.send('PATCH', path, theirs);
    };
    await bench.run([status({ conditions: [{ type: 'Ours', status: 'True' }] })]);
    expect((await live()).status.conditions.map(({ type }) => type)).to.deep.equal(['Theirs', 'Ours']);
  });

  it('k8s_status refuses what it cannot do, and previews an object that does not exist yet', async () => {
    const condition = { type: 'Ready', status: 'True' };
    const { results } = await bench.run([
      status({ status: { a: 1 } }),
      status({ api_version: 'v1', kind: 'ConfigMap' }),
      status({ status: { conditions: [condition] }, conditions: [condition] }),
      status({ conditions: [{ ...condition, reason: 'two words' }] }),
      status({ conditions: [{ ...condition, lastHeartbeatTime: 'noon' }] }),
    ]);
    const expected = ['not found', 'does not support the status subresource', 'in both', 'CamelCase', 'RFC 3339'];
    for (const [index, text] of expected.entries()) expect(results[index].msg).to.include(text);
    expect(changes(await bench.run([create, status({ status: { a: 1 } })], { check: true }))).to.deep.equal([
      true,
      true,
    ]);
    expect(await live()).to.equal(undefined);
  });

  it('k8s_event counts while the reason stays, and names its object by UID', async () => {
    const { result } = await bench.k8s({ definition: configMap('about') });
    const involvedObject = { apiVersion: 'v1', kind: 'ConfigMap', name: 'about' };
    const event = (more) => ({
      'operator_sdk.util.k8s_event': {
        namespace: bench.namespace,
        name: 'told',
        message: 'So',
        reason: 'One',
        type: 'Normal',
        involvedObject,
        ...more,
      },
    });
    await bench.run([event({})], { check: true });
    const { results } = await bench.run(
      [event({}), event({}), event({ reason: 'Two' }), event({ appendTimestamp: true }), event({ state: 'absent' })],
      { diff: true },
    );
    expect(results.slice(0, 4).map((each) => each.result.count)).to.deep.equal([1, 2, 1, 1]);
    expect(results[0].result.involvedObject.uid).to.equal(result.metadata.uid);
    expect(results[1].diff.after.count).to.equal(2);
    expect((await bench.live('events')).items.map(({ metadata }) => metadata.name).join()).to.match(/^told\.\d+$/);
  });

  it('k8s warns of a status that the server drops, and writes it through the subresource', async () => {
    const definition = { ...service('web', [{ port: 80 }], { type: 'LoadBalancer' }), status: { loadBalancer: {} } };
    expect((await bench.run([{ k8s: { definition } }])).warnings).to.deep.equal([]);
    const given = { loadBalancer: { ingress: [{ hostname: 'web.example.test' }] } };
    const patch = { state: 'patched', kind: 'Service', name: 'web', definition: { status: given } };
    expect((await bench.run([{ k8s: patch }])).warnings.join()).to.include('subresource: status');
    const through = { k8s: { ...patch, subresource: 'status' } };
    expect((await bench.run([through], { check: true, diff: true })).results[0].diff.after.status).to.deep.equal(given);
    const run = await bench.run([through, through, { k8s: patch }]);
    expect([changes(run), run.warnings]).to.deep.equal([[true, false, false], []]);
  });

  it("k8s writes a custom resource's status and scale by each method", async () => {
    const applied = { apply: true, server_side_apply: { field_manager: 'test', force_conflicts: true } };
    const through = (subresource, fields, more = {}) => ({
      k8s: { definition: lamp('a', fields), subresource, ...more },
    });
    const tasks = [
      through('status', { status: { a: 1 } }),
      through('status', { status: { b: 1 } }, { force: true }),
      through('status', { status: { c: 1 } }, applied),
      through('scale', { spec: { replicas: 3 } }),
    ];
    const run = await bench.run([create, ...tasks.flatMap((task) => [task, task])]);
    expect([changes(run), run.warnings]).to.deep.equal([[true, ...tasks.flatMap(() => [true, false])], []]);
    expect(await live()).to.deep.include({ spec: { bulbs: 3 }, status: { b: 1, c: 1 } });
    const odd = await bench.run([
      through('status', { status: { b: 1 }, spec: { bulbs: 9 } }),
      through('status', {}),
      through('status', { status: {} }, { apply: true }),
      through('status', { status: {} }, { state: 'absent' }),
      through('status', { status: {}, metadata: { name: 'missing' } }),
    ]);
    expect(odd.warnings.join()).to.include('writes only status');
    const expected = ['needs status', 'server_side_apply', 'state: absent', 'not found'];
    for (const [index, text] of expected.entries()) expect(odd.results[index + 1].msg).to.include(text);
  });

  it('k8s scales a Deployment and waits for it', async () => {
    await bench.k8s({ definition: deployment('web') });
    const args = {
      kind: 'Deployment',
      name: 'web',
      subresource: 'scale',
      definition: { spec: { replicas: 1 } },
      wait: true,
    };
    expect((await bench.k8s(args, { check: true, diff: true })).diff.after).to.deep.equal({ spec: { replicas: 1 } });
    expect((await bench.k8s(args)).result.status.availableReplicas).to.equal(1);
    const applied = { apply: true, server_side_apply: { field_manager: 'test', force_conflicts: true } };
    const down = { k8s: { ...args, ...applied, definition: { spec: { replicas: 0 } } } };
    expect(changes(await bench.run([down, down]))).to.deep.equal([true, false]);
  });

  it('k8s approves a certificate request once', async () => {
    const options = 'req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -subj /CN=test';
    const request = execFileSync('openssl', options.split(' '), { cwd: tempFolder(), stdio: 'pipe' }).toString(
      'base64',
    );
    const named = { api_version: 'certificates.k8s.io/v1', kind: 'CertificateSigningRequest', name: uniqueName() };
    const spec = { request, signerName: 'example.test/none', usages: ['client auth'] };
    const conditions = [{ type: 'Approved', status: 'True', reason: 'Test' }];
    const approve = { k8s: { ...named, subresource: 'approval', definition: { status: { conditions } } } };
    const run = await bench.run([
      { k8s: { ...named, definition: { spec } } },
      approve,
      { pause: { seconds: 1 } },
      approve,
      { k8s: { ...named, state: 'absent' } },
    ]);
    expect(changes(run)).to.deep.equal([true, true, false, false, true]);
    expect(run.results[3].result.status.conditions[0]).to.include(conditions[0]);
  });

  it("a user's module has them too", async () => {
    const source = `import { applyDefinitions, authSpec, connect, defineModule, joinSpecs } from 'runbook';
export default defineModule({
  name: 'light', spec: joinSpecs(authSpec, { object: { type: 'dict', required: true } }), checkMode: 'full',
  async run(params, context) {
    const client = connect(params, context);
    await applyDefinitions(client, [params.object], { subresource: 'status' }, context);
    const resource = await client.resolve('Lamp', params.object.apiVersion);
    const scale = await client.get({ resource, ...params.object.metadata, subresource: 'scale' });
    return { msg: scale.kind };
  },
});`;
    const object = lamp('a', { metadata: { name: 'a', namespace: bench.namespace }, status: { lit: true } });
    const { results } = await bench.run([create, { light: { object } }], { files: { 'modules/light.ts': source } });
    expect([results[1].msg, (await live()).status]).to.deep.equal(['Scale', { lit: true }]);
  });
});
