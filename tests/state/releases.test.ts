import { writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { eventually, uniqueName } from '../support/cluster.ts';
import { noteChart } from '../support/helm.ts';
import { succeeded } from '../support/play.ts';
import { stateBench } from './support.ts';

describe('prune and delete, with Helm releases', () => {
  let b: Awaited<ReturnType<typeof stateBench>>;
  const chartOf = (...objects: object[]) =>
    noteChart({ 'templates/note.yaml': objects.map((object) => JSON.stringify(object)).join('\n---\n') });
  const release = (name: string, chart_ref: string, more = {}) => ({
    name,
    helm: { name, namespace: b.namespace, chart_ref, ...more },
  });
  const note = (name: string) => b.stored().entries.find((entry: any) => entry.name === name)?.note;

  beforeEach(async () => {
    b = await stateBench();
  });

  it('holds a release whose object moved into a task, also a skipped one', async () => {
    succeeded(await b.play([b.task('base'), release('old', chartOf(b.object('moved')))]));
    succeeded(await b.prune([b.task('base'), b.task('moved')]));
    expect(note('old')).to.include('ConfigMap/moved, and a task still names it');
    succeeded(await b.prune([b.task('base'), b.task('moved', { vars: { edited: true }, when: false })]));
    expect(await b.live()).to.include('moved');
  });

  it('holds a release whose object another release took over, until that one goes too', async () => {
    const chart = chartOf(b.object('moved'));
    succeeded(await b.play([release('old', chart)]));
    succeeded(await b.prune([release('new', chart, { take_ownership: true })]));
    expect(note('old')).to.include('the Helm release new has taken it over');
    expect(await b.live()).to.eql(['moved']);
    expect((await b.run(['delete', '--yes'])).code).to.equal(0);
    expect(b.recorded()).to.eql([]);
  });

  it("holds a release whose CRD has another's objects, or whose object was marked to keep", async () => {
    const group = `${uniqueName()}.example.com`;
    const schema = { openAPIV3Schema: { type: 'object' } };
    const crd = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `cogs.${group}` },
      spec: {
        group,
        scope: 'Namespaced',
        names: { kind: 'Cog', plural: 'cogs' },
        versions: [{ name: 'v1', served: true, storage: true, schema }],
      },
    };
    const cogs = `/apis/${group}/v1/namespaces/${b.namespace}/cogs`;
    const keep = (value: string) =>
      b.cluster.send('PATCH', `${b.maps}/data`, { metadata: { annotations: { 'runbook.io/keep': value } } });
    succeeded(await b.play([release('operator', chartOf(crd, b.object('data')))]));
    const theirs = { apiVersion: `${group}/v1`, kind: 'Cog', metadata: { name: 'theirs' } };
    await eventually(async () => (await b.cluster.request('POST', cogs, theirs)).status === 201);
    expect((await b.run(['delete', '--yes'])).text)
      .to.include('it still defines Cog/theirs')
      .and.include('state forget');
    await b.cluster.send('DELETE', `${cogs}/theirs`);
    await keep('true');
    expect((await b.run(['delete', '--yes'])).text).to.include('ConfigMap/data, and it has the annotation');
    await keep('false');
    await b.run(['delete', '--yes']);
    expect(b.recorded()).to.eql([]);
  });

  it("deletes a namespace that has only a release's spent hooks left", async () => {
    const namespace = uniqueName();
    const metadata = { name: 'setup', annotations: { 'helm.sh/hook': 'pre-install' } };
    const chart = chartOf({ apiVersion: 'v1', kind: 'ServiceAccount', metadata });
    succeeded(await b.play([{ k8s: { kind: 'Namespace', name: namespace } }, release('app', chart, { namespace })]));
    await b.run(['delete', '--yes']);
    expect(b.recorded()).to.eql([]);
  });

  it('tells a cluster from one that was built again under the same context', async () => {
    succeeded(await b.play([b.task('one')]));
    const state = b.stored();
    const [entry] = state.entries;
    const earlier = '0badc0de-0000-4000-8000-000000000000';
    state.clusters[earlier] = state.clusters[entry.cluster];
    state.entries.push({ ...entry, cluster: earlier });
    writeFileSync(b.state, JSON.stringify(state));
    expect((await b.run(['state', 'list'])).text).to.include('cluster 0badc0de');
    await b.run(['state', 'forget', '--all', '--cluster', '0badc0de']);
    expect(b.stored().entries).to.eql([entry]);
  });
});
