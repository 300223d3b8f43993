import { appendFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { startFaultProxy } from '../support/fault-proxy.ts';
import { succeeded } from '../support/play.ts';
import { scenario } from './scenario.ts';
import { command, stateBench } from './support.ts';

describe('the stored state', () => {
  it('is migrated from what the released runbook saved, and prunes once a run has named an entry again', async () => {
    const s = await scenario({});
    cpSync(new URL('fixtures/released', import.meta.url), s.cwd, { recursive: true });
    // The fixture is made to describe objects of this cluster.
    const saved = JSON.parse(readFileSync(s.state, 'utf8').replaceAll('format-one', s.namespace));
    const cluster = (await s.cluster.get('/api/v1/namespaces/kube-system')).metadata.uid;
    saved.clusters = { [cluster]: { server: s.cluster.server } };
    for (const entry of saved.entries) {
      entry.cluster = cluster;
      const object = s.object(entry.name, { annotations: { 'runbook.io/owner': saved.lineage } });
      if (entry.kind === 'ConfigMap') entry.uid = (await s.cluster.send('POST', s.maps, object)).metadata.uid;
    }
    writeFileSync(s.state, JSON.stringify(saved));
    await s.play({ plan: true, check: true });
    expect(s.stored()).to.eql(saved);

    s.edit('site.yaml', '[a, b, c]', '[a, b]');
    await s.leaves('a b c legacy note password', { prune: false });
    expect(s.stored()).to.include({ format: 2, lineage: saved.lineage });
    expect(s.recorded()).to.eql(saved.entries.map(({ name }: any) => name));
    s.edit('site.yaml', '[a, b]', '[a]');
    await s.leaves('a c legacy note password');
    expect(s.output()).to.include('named it before runbook recorded what tasks read');
  });

  for (const backend of ['a file', 'a Secret']) {
    it(`has each create before it is sent, in ${backend}`, async () => {
      const b = await stateBench();
      const state = backend === 'a file' ? b.state : `k8s://${b.namespace}/site`;
      const listed: Record<string, boolean> = {};
      const proxy = await startFaultProxy(b.cluster, {
        async fault({ method, path, body }) {
          const name = method === 'POST' && path === b.maps ? JSON.parse(body).metadata.name : '';
          if (!['m0', 'm5', 'm39'].includes(name)) return;
          const { text } = await command(['state', 'list', '--state', state], { env: b.cluster.env });
          listed[name] = text.includes('/m0: ') && text.includes(`/${name}: pending`);
        },
      });
      const tasks = Array.from({ length: 40 }, (_, index) => b.task(`m${index}`));
      const env = { ...b.cluster.env, KUBECONFIG: proxy.kubeconfig };
      succeeded(await b.play(tasks, { state, env }).finally(() => proxy.close()));
      expect(listed).to.eql({ m0: true, m5: true, m39: true });
    });
  }

  it('passes over a last line of the journal that a crash cut off', async () => {
    const b = await stateBench();
    succeeded(await b.play([b.task('a')]));
    const line = (name: string) => `+ ${JSON.stringify({ ...b.stored().entries[0], name, wantedBy: [] })}\n`;
    appendFileSync(b.state, line('whole') + line('cut').slice(0, 40));
    expect((await b.run(['state', 'forget', `ConfigMap/${b.namespace}/a`])).code).to.equal(0);
    expect(b.recorded()).to.eql(['whole']);
  });
});
