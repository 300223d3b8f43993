import { expect } from 'chai';
import * as library from '../../index.ts';
import { testCluster } from '../support/cluster.ts';
import { collect } from '../support/events.ts';
import { tempFolder } from '../support/folders.ts';

describe('a state from a program', () => {
  it('is played into, shown and deleted', async () => {
    const cluster = await testCluster();
    const namespace = await cluster.namespace();
    const tasks = ['one', 'two'].map((name) => ({ k8s: { api_version: 'v1', kind: 'ConfigMap', namespace, name } }));
    const cwd = tempFolder({ 'site.yaml': JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]) });
    const where = { cwd, env: cluster.env, state: 'site.state' };
    const standing = async () =>
      (await collect(library.status(where))).flatMap(({ status }) => status?.resource.resource_name ?? []);

    await collect(library.play('site.yaml', where));
    expect(await standing()).to.eql(['one', 'two']);
    const addresses = [`ConfigMap/${namespace}/one`];
    expect((await collect(library.delete({ ...where, addresses }))).at(-1).exit_code, 'without yes').to.equal(1);
    expect((await collect(library.delete({ ...where, addresses, yes: true }))).at(-1).exit_code).to.equal(0);
    expect(await standing()).to.eql(['two']);
    expect(await cluster.get(`/api/v1/namespaces/${namespace}/configmaps/one`)).to.equal(undefined);
  });
});
