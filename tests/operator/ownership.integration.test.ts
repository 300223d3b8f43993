import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from 'chai';
import { Api } from '../../sandbox/api.ts';
import { eventually } from '../support/cluster.ts';
import { toolFolder } from '../support/tools.ts';
import { HOLD, KEEP_PAGE, textOf, useShops } from './support.ts';

const configMap = (name: string, options = '', namespace = '{{ here }}') => `
- k8s:
    definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: ${name}, namespace: "${namespace}"}, data: {text: "{{ text }}"}}
    ${options}`;

describe("the operator's ownership", () => {
  const shop = useShops();
  const get = (path: string, where?: string) => shop.cluster.get(shop.core(path, where));
  const referenceTo = ({ metadata }: any) => [
    { apiVersion: `${shop.group}/v1`, kind: 'Shop', name: metadata.name, uid: metadata.uid },
  ];
  const marksOf = (name: string) => ({
    'operator-sdk/primary-resource': `${shop.namespace}/${name}`,
    'operator-sdk/primary-resource-type': `Shop.${shop.group}`,
  });

  it('marks what native modules create, keeps the marks through every kind of write, and adopts nothing', async () => {
    const other = await shop.cluster.namespace('operator');
    await shop.cluster.send('POST', shop.core('configmaps'), { metadata: { name: 'earlier' } });
    const serverSide = 'apply: true\n    server_side_apply: {field_manager: shop}';
    const tasks = [
      configMap('patched'),
      configMap('applied', 'apply: true'),
      configMap('forced', 'force: true'),
      configMap('on-server', serverSide),
      configMap('forced', 'force: true', other),
      configMap('on-server', serverSide, other),
      configMap('earlier'),
      configMap('released'),
      '\n- k8s: {definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: released, namespace: "{{ here }}", ownerReferences: null}}}',
    ];
    const operator = shop.start(shop.project(tasks.join('')), [], { WATCH_NAMESPACE: `${shop.namespace}, ${other}` });
    const owner = await shop.create('a', { text: 'first' });
    await shop.succeeded('a');
    await shop.patch('a', { spec: { text: 'second' } });
    await eventually(async () => (await get('configmaps/released')).data.text === 'second');
    await eventually(() => operator.lines().findLast((line) => 'seconds' in line).changed === 0);
    for (const name of ['patched', 'applied', 'forced', 'on-server']) {
      expect((await get(`configmaps/${name}`)).metadata.ownerReferences, name).to.eql(referenceTo(owner));
    }
    for (const name of ['forced', 'on-server']) {
      const { metadata } = await get(`configmaps/${name}`, other);
      expect([metadata.annotations, metadata.ownerReferences], name).to.eql([marksOf('a'), undefined]);
    }
    for (const name of ['earlier', 'released']) {
      expect((await get(`configmaps/${name}`)).metadata, name).not.to.have.property('ownerReferences');
    }
    await shop.cluster.send('PATCH', shop.core('configmaps/forced', other), { data: { text: 'edited' } });
    await eventually(async () => (await get('configmaps/forced', other)).data.text === 'second');
  });

  it('marks what kubectl and helm create, in JSON, protobuf or a server-side apply', async () => {
    const other = await shop.cluster.namespace('operator');
    const tasks = `
- shell: |
    set -e
    kubectl get -n {{ here }} configmap typed && exit
    kubectl create -n {{ here }} configmap typed --from-literal=a=b
    kubectl create -n ${other} configmap typed
    echo '{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "applied"}}' | kubectl apply -n {{ here }} --server-side --validate=false -f -
- helm: {name: web, chart_ref: "{{ folder }}/chart", release_namespace: "{{ here }}", drift: repair}`;
    const chart = {
      'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0',
      'chart/templates/map.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: charted}\ndata: {a: b}',
    };
    const PATH = [await toolFolder('kubectl'), shop.cluster.env.PATH].join(delimiter);
    shop.start(shop.project(tasks, {}, chart), [], { PATH });
    const owner = await shop.create('b');
    await shop.succeeded('b');
    for (const path of [
      'configmaps/typed',
      'serviceaccounts/applied',
      'configmaps/charted',
      'secrets/sh.helm.release.v1.web.v1',
    ]) {
      expect((await get(path)).metadata.ownerReferences, path).to.eql(referenceTo(owner));
    }
    expect((await get('configmaps/typed')).data).to.eql({ a: 'b' });
    expect((await get('configmaps/typed', other)).metadata.annotations).to.eql(marksOf('b'));
    await shop.cluster.send('DELETE', shop.core('configmaps/charted'));
    await eventually(() => get('configmaps/charted'));
  });

  it('lets the proxy serve only a reconcile that is running, whose files never hold the real token', async () => {
    const folder = shop.project(
      `- shell: cd {{ folder }}; cp "$KUBECONFIG" {{ me }}.json; env >{{ me }}.env; cat "$KUBECONFIG"\n${HOLD}`,
    );
    const operator = shop.start(folder, [], { ANSIBLE_DEBUG_LOGS: 'true' });
    await shop.create('held', { hold: true });
    await shop.create('over');
    await eventually(() => existsSync(join(folder, 'held.began')));
    await shop.succeeded('over');
    const accessOf = (name: string) => {
      const { clusters, users } = JSON.parse(textOf(folder, `${name}.json`));
      const ca = Buffer.from(clusters[0].cluster['certificate-authority-data'], 'base64').toString();
      return { server: clusters[0].cluster.server, ca, token: users[0].user.token };
    };
    const statusWith = async (access: any) => {
      const api = new Api(access);
      return (await api.request('GET', shop.core('configmaps')).finally(() => api.close())).status;
    };
    const held = accessOf('held');
    expect(held.server).to.match(/^https:\/\/127\.0\.0\.1:/);
    expect(await statusWith(held)).to.equal(200);
    for (const token of [undefined, 'wrong', accessOf('over').token])
      expect(await statusWith({ ...held, token })).to.equal(401);
    writeFileSync(join(folder, 'held.go'), '');
    await shop.succeeded('held');
    expect(await statusWith(held)).to.equal(401);
    const seen = textOf(folder, 'held.json') + textOf(folder, 'held.env');
    expect(seen)
      .not.to.include(shop.cluster.token ?? shop.cluster.key)
      .and.not.include(shop.cluster.kubeconfig);
    expect(existsSync(/^KUBECONFIG=(.*)/m.exec(textOf(folder, 'held.env'))![1]!)).to.equal(false);
    expect(operator.output.stdout).to.include('current-context').and.not.include(held.token);
  });

  it('watches after a restart what it only reads, but not a blacklisted kind', async () => {
    const account = '- k8s: {kind: ServiceAccount, name: "{{ me }}", namespace: "{{ here }}"}';
    const folder = shop.project(KEEP_PAGE + account, {
      blacklist: [{ group: '', version: 'v1', kind: 'ServiceAccount' }],
    });
    const first = shop.start(folder);
    await shop.create('c');
    await shop.succeeded('c');
    await first.stop();
    const second = shop.start(folder);
    await eventually(() => second.runs('c') === 1);
    expect(second.lines().flatMap(({ dependent }) => dependent ?? [])).to.eql(['ConfigMap']);
    await shop.cluster.send('DELETE', shop.core('configmaps/c'));
    await eventually(() => get('configmaps/c'));
  });

  it('adds nothing under --inject-owner-ref=false', async () => {
    shop.start(shop.project(KEEP_PAGE), ['--inject-owner-ref=false']);
    await shop.create('d');
    await shop.succeeded('d');
    expect((await get('configmaps/d')).metadata).not.to.have.property('ownerReferences');
  });
});
