import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { uniqueName } from '../support/cluster.ts';
import { startFaultProxy } from '../support/fault-proxy.ts';
import { play, succeeded } from '../support/play.ts';
import { stateBench } from './support.ts';

describe('prune', () => {
  let b: Awaited<ReturnType<typeof stateBench>>;
  let base: object;
  const looped = (items: string[], more = {}) => ({
    name: 'loop',
    k8s: { definition: b.object('{{ item }}') },
    loop: items,
    ...more,
  });
  const documents = (names: string[], more = {}) => ({
    name: 'documents',
    k8s: { definition: names.map((name) => b.object(name)), ...more },
  });

  /** Plays the first list, then each of the others with --prune, and gives what is left beside `base`. */
  async function after(first: unknown[], ...later: unknown[][]) {
    succeeded(await b.play([base, ...first]));
    for (const tasks of later) succeeded(await b.prune([base, ...tasks]));
    return (await b.live()).filter((name: string) => name !== 'base');
  }

  beforeEach(async () => {
    b = await stateBench();
    base = b.task('base');
  });

  it('deletes after a task, a document or a loop item is removed, or an object is renamed', async () => {
    const named = (name: string) => b.task(name, { name: 'one' });
    const left = await after(
      [b.task('a'), documents(['b', 'c']), looped(['d', 'e']), named('f')],
      [documents(['b']), looped(['e']), named('g')],
    );
    expect(left).to.eql(['b', 'e', 'g']);
    expect(b.recorded()).to.eql(['base', 'b', 'e', 'g']);
  });

  it('only lists leftovers without --prune, and plans their deletion without writing', async () => {
    await after([b.task('a')]);
    const before = b.stored();
    const plan = await b.play([base], { check: true, plan: true });
    expect(plan.text).to.include(`- ConfigMap/${b.namespace}/a would be destroyed (no longer in the playbook`);
    expect(b.stored()).to.eql(before);
    expect((await b.play([base])).text).to.include('/a: leftover');
    expect(await b.live()).to.include('a');
  });

  it('plans deletions beside tasks that it cannot foresee, and holds only what those made', async () => {
    const tasks = [{ command: 'echo b', register: 'said' }, b.task('{{ said.stdout }}')];
    await after([...tasks, b.task('a')]);
    const { text } = await b.play([base, ...tasks], { check: true, plan: true });
    expect(text).to.include('/a would be destroyed').and.include('/b: held').and.include('may change more: 2.');
  });

  it('deletes nothing when a task is renamed, moved or split', async () => {
    expect(await after([documents(['a', 'b'])], [{ block: [b.task('b')] }, b.task('a')])).to.eql(['a', 'b']);
  });

  it('holds what a skipped task, block or include made, or a task tagged never, or a rescue', async () => {
    writeFileSync(join(b.cwd, 'inner.yaml'), JSON.stringify([b.task('c')]));
    const tasks = (on: boolean) => [
      b.task('a', { when: on }),
      { block: [b.task('b')], when: on },
      { include_tasks: 'inner.yaml', when: on },
      b.task('d', { tags: on ? [] : ['never'] }),
      { block: [{ fail: {}, when: on }], rescue: [b.task('e')] },
    ];
    expect(await after(tasks(true), tasks(false), tasks(false))).to.eql(['a', 'b', 'c', 'd', 'e']);
    expect((await b.run(['state', 'list'])).text).to.include(
      "/a: created (held: 'play.yaml: localhost > a' did not run in full)",
    );
  });

  it('holds for a handler that was not notified, and a play that matches no host', async () => {
    const files = {
      'roles/r/handlers/main.yml': JSON.stringify([b.task('c')]),
      'roles/r/tasks/main.yml': '- {debug: {}, changed_when: on_, notify: c}',
    };
    const plays = [
      {
        hosts: 'localhost',
        tasks: [base, { debug: {}, changed_when: 'on_', notify: 'a' }, { include_role: { name: 'r' } }],
        handlers: [b.task('a')],
      },
      { hosts: "{{ 'localhost' if on_ else 'nobody' }}", tasks: [b.task('b')] },
    ];
    for (const on_ of [true, false, false]) {
      const options = {
        cwd: b.cwd,
        files,
        env: b.cluster.env,
        state: b.state,
        prune: true,
        yes: true,
        extraVars: { on_ },
      };
      succeeded(await play(`${JSON.stringify(plays)}\n`, options));
    }
    expect(await b.live()).to.eql(['a', 'b', 'base', 'c']);
    expect(b.recorded()).to.have.members(['a', 'b', 'base', 'c']);
  });

  it('holds when a loop item is skipped or documents are filtered', async () => {
    const later = [looped(['a', 'b'], { when: 'item == "a"' }), documents(['c'], { label_selectors: ['no=match'] })];
    expect(await after([looped(['a', 'b']), documents(['c'])], later)).to.eql(['a', 'b', 'c']);
  });

  it('holds when one pass of a looped include is skipped', async () => {
    writeFileSync(join(b.cwd, 'inner.yaml'), JSON.stringify([b.task('{{ item }}')]));
    const include = { include_tasks: 'inner.yaml', loop: ['a', 'b'] };
    expect(await after([include], [{ ...include, when: 'item == "a"' }])).to.eql(['a', 'b']);
  });

  it('holds for an empty definition, but prunes the last item of a loop', async () => {
    const empty = { name: 'documents', k8s: { definition: '# nothing\n---\n' } };
    expect(await after([looped(['a']), documents(['b'])], [looped(['a']), empty], [looped([]), empty])).to.eql(['b']);
  });

  it('holds, in later runs too, when a task is renamed and skipped', async () => {
    const renamed = [b.task('a', { name: 'renamed', when: false })];
    expect(await after([b.task('a')], renamed, renamed)).to.eql(['a']);
    expect(await after([], [])).to.eql([]);
  });

  it('records but prunes nothing after a failure, even a hidden one, an early end or an interrupt', async () => {
    await after([b.task('a')]);
    const broken = { k8s: { definition: b.object('Not Valid') } };
    for (const ending of [
      { fail: {} },
      { fail: {}, ignore_errors: true },
      { block: [{ fail: {} }], rescue: [{ debug: {} }] },
      { ...broken, failed_when: false },
      { k8s: { ...broken.k8s, continue_on_error: true } },
      { meta: 'end_play' },
    ]) {
      expect((await b.prune([base, b.task('b'), ending])).warnings.join(), JSON.stringify(ending)).to.include(
        'Nothing is pruned',
      );
    }
    const stop = new AbortController();
    const onEvent = (event: any) => event.type === 'task_complete' && stop.abort();
    expect((await b.prune([base, b.task('b')], { signal: stop.signal, onEvent })).code).to.equal(99);
    expect([await b.live(), b.recorded()]).to.eql([
      ['a', 'b', 'base'],
      ['base', 'a', 'b'],
    ]);
  });

  it('refuses a selection, or a prune that it cannot ask about, before any task runs', async () => {
    for (const options of [
      { tags: ['x'] },
      { skipTags: ['x'] },
      { limit: 'localhost' },
      { startAtTask: 'base' },
      { yes: false },
    ]) {
      const run = await b.prune([base], options);
      expect([run.code, run.tasks]).to.eql([1, []]);
    }
    succeeded(await b.play([base, b.task('a', { tags: ['x'] })], { tags: ['x'] }));
    expect(b.recorded()).to.eql(['a']);
  });

  it('asks, and deletes only on a yes', async () => {
    await after([b.task('a')]);
    for (const [answer, left] of [
      ['', ['a', 'base']],
      ['yes', ['base']],
    ] as const) {
      await b.prune([base], { yes: false, prompt: async () => answer });
      expect(await b.live()).to.eql(left);
    }
  });

  it('drops the entry when state: absent succeeds', async () => {
    await after([b.task('a')]);
    await b.play([base, { k8s: { state: 'absent', definition: b.object('a') } }]);
    expect(b.recorded()).to.eql(['base']);
  });

  it('never deletes what it found or patched, and forgets what someone else created again', async () => {
    await b.cluster.send('POST', b.maps, b.object('found'));
    await after([{ k8s: { definition: b.object('found', { labels: { a: 'b' } }) } }, b.task('a')]);
    await b.cluster.send('DELETE', `${b.maps}/a`);
    await b.cluster.send('POST', b.maps, b.object('a'));
    expect((await b.prune([base])).warnings.join()).to.include('created again by someone else');
    expect([await b.live(), b.recorded()]).to.eql([['a', 'base', 'found'], ['base']]);
  });

  it('holds when the API refuses, and when the cluster is another', async () => {
    const proxy = await startFaultProxy(b.cluster);
    try {
      await after([b.task('a')]);
      proxy.options.fault = ({ path }) => (path.endsWith('/a') ? { status: 403, body: 'forbidden' } : undefined);
      const env = { ...b.cluster.env, KUBECONFIG: proxy.kubeconfig };
      const refused = await b.prune([base], { env });
      expect([refused.code, refused.text.includes('/a: held (forbidden)')]).to.eql([2, true]);
    } finally {
      await proxy.close();
    }
    const { clusters } = b.stored();
    writeFileSync(b.state, JSON.stringify(b.stored()).replaceAll(Object.keys(clusters)[0]!, 'another'));
    expect((await b.prune([base])).text).to.include('/a: held (this run did not use its cluster, ');
    expect((await b.run(['delete', '--yes'])).code).to.equal(2);
    expect([await b.live(), b.recorded().includes('a')]).to.eql([['a', 'base'], true]);
  });

  it('owns a pending entry only if the live annotation matches', async () => {
    await after([b.task('a'), b.task('b'), { name: 'g', k8s: { definition: b.object('', { generateName: 'g-' }) } }]);
    await b.cluster.send('PATCH', `${b.maps}/b`, { metadata: { annotations: null } });
    const crashed = b.stored();
    for (const entry of crashed.entries) Object.assign(entry, { status: 'pending', uid: undefined });
    Object.assign(crashed.entries.at(-1), { name: 'g-', generated: true });
    writeFileSync(b.state, JSON.stringify(crashed));
    succeeded(await b.prune([base]));
    expect([await b.live(), b.recorded()]).to.eql([['b', 'base'], ['base']]);
  });

  it('holds an object that is marked to keep, has a controller, or lost its annotation', async () => {
    await after(['a', 'b', 'c'].map((name) => b.task(name)));
    const { uid } = (await b.cluster.get(`${b.maps}/base`)).metadata;
    const changes = {
      a: { annotations: { 'runbook.io/keep': 'true' } },
      b: { ownerReferences: [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'base', uid, controller: true }] },
      c: { annotations: null },
    };
    for (const [name, metadata] of Object.entries(changes))
      await b.cluster.send('PATCH', `${b.maps}/${name}`, { metadata });
    expect(await after([], [])).to.eql(['a', 'b', 'c']);
    await b.run(['state', 'adopt', `configmap/${b.namespace}/c`]);
    await b.run(['state', 'forget', `ConfigMap/${b.namespace}/a`]);
    expect([await after([], []), b.recorded()]).to.eql([
      ['a', 'b'],
      ['base', 'b'],
    ]);
  });

  it('needs a flag for a Namespace or CRD, and holds one with contents that stay', async () => {
    const name = uniqueName('held');
    const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
    const spec = { group: `${name}.test`, scope: 'Namespaced', names: { kind: 'Lamp', plural: 'lamps' }, versions };
    const crd = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `lamps.${name}.test` },
      spec,
    };
    const lamp = (named: string) => ({
      apiVersion: `${name}.test/v1`,
      kind: 'Lamp',
      metadata: { name: named, namespace: name },
    });
    await after([
      {
        name: 'all',
        k8s: { definition: [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }, crd, lamp('ours')] },
      },
    ]);
    const lamps = `/apis/${name}.test/v1/namespaces/${name}/lamps`;
    await b.cluster.send('POST', lamps, lamp('theirs'));
    expect((await b.prune([base])).text)
      .to.include('needs --allow Namespace')
      .and.include('needs --allow CRD');
    const allow = ['Namespace', 'CRD'] as const;
    expect((await b.prune([base], { allow })).text)
      .to.include('still holds Lamp/theirs)')
      .and.include('still defines Lamp/theirs)');
    await b.cluster.send('DELETE', `${lamps}/theirs`);
    succeeded(await b.prune([base], { allow }));
    expect([await b.cluster.get(`/api/v1/namespaces/${name}`), b.recorded()]).to.eql([undefined, ['base']]);
  });

  it('stops at an object that will not go, and leaves its finalizer', async () => {
    await after([
      b.task('a'),
      { name: 'b', k8s: { definition: b.object('b', { finalizers: ['example.test/never'] }) } },
    ]);
    expect((await b.prune([base], { deleteTimeout: 1 })).errors.join()).to.include('is still there after 1 s');
    expect([await b.live(), b.recorded()]).to.eql([
      ['a', 'b', 'base'],
      ['base', 'a', 'b'],
    ]);
  });

  it("needs a flag to delete everything, and holds another playbook's objects", async () => {
    await after([]);
    const files = { 'other.yaml': JSON.stringify([{ hosts: 'localhost', tasks: [] }]) };
    const other = await play('other.yaml', {
      cwd: b.cwd,
      files,
      env: b.cluster.env,
      state: b.state,
      prune: true,
      yes: true,
      allowMassPrune: true,
    });
    expect(other.text).to.include('was not part of this run');
    expect((await b.prune([{ debug: {} }])).errors.join()).to.include('everything that the state records');
    expect(await b.live()).to.eql(['base']);
    succeeded(await b.prune([{ debug: {} }], { allowMassPrune: true }));
    expect(await b.live()).to.eql([]);
  });
});
