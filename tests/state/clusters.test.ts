import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { startFaultProxy } from '../support/fault-proxy.ts';
import { succeeded } from '../support/play.ts';
import { stateBench } from './support.ts';

describe('one cluster, reached in several ways', () => {
  let b: Awaited<ReturnType<typeof stateBench>>;

  beforeEach(async () => {
    b = await stateBench();
  });

  for (const first of ['an administrator', 'a namespace-scoped account']) {
    it(`lets the other prune and delete what ${first} recorded`, async () => {
      const accounts = [{}, { K8S_AUTH_API_KEY: await b.scopedToken(['*']) }];
      const [one, other] = first === 'an administrator' ? accounts : accounts.toReversed();
      succeeded(await b.play([b.task('a'), b.task('b')], { env: { ...b.cluster.env, ...one } }));
      const recorded = readFileSync(b.state);
      succeeded(await b.prune([b.task('a')], { env: { ...b.cluster.env, ...other } }));
      expect([await b.live(), Object.keys(b.stored().clusters).length]).to.eql([['a'], 1]);
      writeFileSync(b.state, recorded);
      expect([(await b.run(['delete', '--yes'], other)).code, await b.live()]).to.eql([0, []]);
    });
  }

  it('knows a cluster at another address by the UIDs of its objects', async () => {
    const proxy = await startFaultProxy({ ...b.cluster, token: await b.scopedToken(['*']) });
    const env = { ...b.cluster.env, KUBECONFIG: proxy.kubeconfig };
    succeeded(await b.play([b.task('a'), b.task('b'), b.task('c')], { env }).finally(() => proxy.close()));
    writeFileSync(proxy.kubeconfig, '');
    expect((await b.run(['delete', '--yes', `ConfigMap/${b.namespace}/c`])).code).to.equal(0);
    succeeded(await b.prune([b.task('a')]));
    expect([await b.live(), b.recorded()]).to.eql([['a'], ['a']]);
  });

  it("forgets nothing on a gateway's own 404", async () => {
    const proxy = await startFaultProxy(b.cluster);
    const env = { ...b.cluster.env, KUBECONFIG: proxy.kubeconfig };
    try {
      succeeded(await b.play([b.task('a')], { env }));
      proxy.options.fault = ({ path }) =>
        path.includes('/configmaps') ? { status: 404, body: 'no backend' } : undefined;
      expect([(await b.run(['delete', '--yes'], env)).code, b.recorded()]).to.eql([2, ['a']]);
    } finally {
      await proxy.close();
    }
  });
});
