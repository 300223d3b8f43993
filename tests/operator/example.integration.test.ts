import { readFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { expect } from 'chai';
import { load } from 'js-yaml';
import { packageRoot } from '../../module_utils/package-root.ts';
import { eventually, type TestCluster, testCluster } from '../support/cluster.ts';
import { runbook } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';
import { conditionOf, type RunningOperator, startOperator } from './support.ts';

const EXAMPLE = join(packageRoot, 'examples/operator');
const NAME = 'website-operator';
const readExample = (name: string): any => load(readFileSync(join(EXAMPLE, name), 'utf8'));

describe('the example operator', () => {
  let cluster: TestCluster;
  let operator: RunningOperator;
  let namespace: string;

  async function install(state: string) {
    const loop = ['config/crd.yaml', 'config/rbac.yaml'].map((name) => join(EXAMPLE, name));
    const play = [{ hosts: 'localhost', gather_facts: false, tasks: [{ k8s: { src: '{{ item }}', state }, loop }] }];
    const cwd = tempFolder({ 'site.yaml': JSON.stringify(play) });
    const { code, stdout } = await runbook(['play', 'site.yaml'], { cwd, env: cluster.env });
    expect(code, stdout).to.equal(0);
  }

  async function tokenOf(where: string, account: string): Promise<string> {
    const path = `/api/v1/namespaces/${where}/serviceaccounts/${account}/token`;
    return (await cluster.send('POST', path, { spec: {} })).status.token;
  }

  before(async () => {
    cluster = await testCluster();
    namespace = await cluster.namespace('websites');
    await install('present');
    // As in a pod: the token is in a file, and the context has the pod's namespace.
    const config = {
      clusters: [{ name: 'pod', cluster: { server: cluster.server, 'certificate-authority': 'ca.crt' } }],
      users: [{ name: 'pod', user: { tokenFile: 'token' } }],
      contexts: [{ name: 'pod', context: { cluster: 'pod', user: 'pod', namespace: NAME } }],
      'current-context': 'pod',
    };
    const folder = tempFolder({
      config: JSON.stringify(config),
      token: await tokenOf(NAME, NAME),
      'ca.crt': cluster.ca!,
    });
    const { args } = readExample('deployment.yaml').spec.template.spec.containers[0];
    operator = startOperator(EXAMPLE, { KUBECONFIG: join(folder, 'config'), WATCH_NAMESPACE: namespace }, args);
  });

  after(async () => {
    await operator?.stop();
    await install('absent');
  });

  it("runs under its own ServiceAccount's token, with the arguments of its Deployment", async () => {
    await operator.logged('Watching');
    const websites = `/apis/example.com/v1/namespaces/${namespace}/websites`;
    const sample = readExample('website.yaml');
    await cluster.send('POST', websites, { ...sample, spec: { ...sample.spec, replicas: 0 } });
    await eventually(async () => conditionOf(await cluster.get(`${websites}/hello`), 'Successful')?.status === 'True');
    expect((await cluster.get(`${websites}/hello`)).status.url).to.equal(`http://hello.${namespace}.svc`);
    const page = `/api/v1/namespaces/${namespace}/configmaps/hello`;
    await cluster.send('DELETE', page);
    expect((await eventually(() => cluster.get(page))).data['index.html']).to.equal('<p>Hello from an operator</p>');
    await cluster.send('PATCH', `${websites}/hello`, { spec: { pageText: '{{ 1 }}' } });
    await eventually(async () => (await cluster.get(page)).data['index.html'] === '<p>{{ 1 }}</p>');
    await eventually(() => operator.lines().findLast((line) => 'seconds' in line).changed === 0);
    expect(operator.lines().filter(({ level, kind }) => level !== 'info' && kind)).to.eql([]);
  });

  it('serves metrics only to a token that may get them', async () => {
    const url = `https://${await operator.address('metrics')}/metrics`;
    const statusWith = (token?: string) =>
      new Promise((resolve, reject) => {
        const headers = token ? { authorization: `Bearer ${token}` } : {};
        get(url, { headers, rejectUnauthorized: false }, (reply) => resolve(reply.resume().statusCode)).on(
          'error',
          reject,
        );
      });
    const token = await tokenOf(namespace, 'default');
    expect([await statusWith(), await statusWith('wrong'), await statusWith(token)]).to.eql([401, 401, 403]);
    const bindings = '/apis/rbac.authorization.k8s.io/v1/clusterrolebindings';
    await cluster.send('POST', bindings, {
      metadata: { name: namespace },
      roleRef: { kind: 'ClusterRole', name: `${NAME}-metrics-reader` },
      subjects: [{ kind: 'ServiceAccount', name: 'default', namespace }],
    });
    await eventually(async () => (await statusWith(token)) === 200).finally(() =>
      cluster.send('DELETE', `${bindings}/${namespace}`),
    );
  });

  it('has a Deployment that the API server accepts', async () => {
    const path = `/apis/apps/v1/namespaces/${NAME}/deployments?dryRun=All&fieldValidation=Strict`;
    expect((await cluster.request('POST', path, readExample('deployment.yaml'))).status).to.equal(201);
  });
});
