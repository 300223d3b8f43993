import { expect } from 'chai';
import { play, succeeded } from '../support/play.ts';
import { stateBench } from './support.ts';

describe('prune, with roles, includes and handlers', () => {
  let b: Awaited<ReturnType<typeof stateBench>>;
  const looped = (items: string[]) => ({ name: 'loop', k8s: { definition: b.object('{{ item }}') }, loop: items });

  /** Plays one play with --prune, and gives the ConfigMaps that are left. */
  async function prune(keywords: object, data: Record<string, unknown> = {}, options = {}) {
    const files = Object.fromEntries(Object.entries(data).map(([name, value]) => [name, JSON.stringify(value)]));
    const text = `${JSON.stringify([{ hosts: 'localhost', gather_facts: false, ...keywords }])}\n`;
    const { cwd, state, cluster } = b;
    succeeded(await play(text, { cwd, state, files, env: cluster.env, prune: true, yes: true, ...options }));
    return b.live();
  }

  beforeEach(async () => {
    b = await stateBench();
  });

  it('prunes from a role that two others depend on', async () => {
    const files = (items: string[]) => ({
      'roles/common/tasks/main.yml': [looped(items)],
      'roles/one/meta/main.yml': { dependencies: ['common'] },
      'roles/two/meta/main.yml': { dependencies: ['common'] },
    });
    const uses = { roles: ['one', 'two'], tasks: [{ include_role: { name: 'two' } }] };
    await prune(uses, files(['a', 'b']));
    expect(await prune(uses, files(['a']))).to.eql(['a']);
  });

  for (const form of ['roles', 'include_role']) {
    it(`keeps what a skipped task made when an earlier use of its role goes, under ${form}`, async () => {
      const files = { 'roles/app/tasks/main.yml': [b.task('{{ app }}-once', { when: 'first' }), b.task('{{ app }}')] };
      const uses = (apps: string[]) =>
        form === 'roles'
          ? { roles: apps.map((app) => ({ role: 'app', app })) }
          : { tasks: apps.map((app) => ({ include_role: { name: 'app' }, vars: { app } })) };
      await prune(uses(['a', 'b']), files, { extraVars: { first: true } });
      expect(await prune(uses(['b']), files, { extraVars: { first: false } })).to.include('b-once');
    });
  }

  it('holds what a handler made for a host that did not notify it this time', async () => {
    const files = { 'hosts.yaml': { all: { hosts: { a: null, b: null }, vars: { ansible_connection: 'local' } } } };
    const keywords = {
      hosts: 'all',
      tasks: [{ debug: {}, changed_when: 'inventory_hostname in changed', notify: 'mark' }],
      handlers: [b.task('{{ inventory_hostname }}', { name: 'mark' })],
    };
    const changing = (changed: string[]) =>
      prune(keywords, files, { inventory: ['hosts.yaml'], extraVars: { changed } });
    await changing(['a', 'b']);
    expect(await changing(['a'])).to.eql(['a', 'b']);
  });

  it('holds for a file that a templated include did not choose, but not for a loop item that went', async () => {
    const files = Object.fromEntries(
      ['install', 'upgrade', 'x', 'y'].map((name) => [`${name}/main.yml`, [b.task(name)]]),
    );
    const tasks = [
      { include_tasks: '{{ step }}/main.yml' },
      { include_tasks: '{{ item }}/main.yml', loop: '{{ parts }}' },
    ];
    await prune({ tasks, vars: { step: 'install', parts: ['x', 'y'] } }, files);
    const later = { tasks, vars: { step: 'upgrade', parts: ['x'] } };
    expect(await prune(later, files)).to.eql(['install', 'upgrade', 'x']);
    expect(await prune(later, { 'upgrade/main.yml': [] })).to.eql(['install', 'x']);
  });

  it('still prunes after a play with skipped tasks is renamed, and holds what those made', async () => {
    const files = { 'inner.yml': [b.task('inner')] };
    const tasks = (when: boolean, items: string[]) => [
      { include_tasks: 'inner.yml', when },
      b.task('once', { when }),
      looped(items),
    ];
    await prune({ name: 'old', tasks: tasks(true, ['a', 'b']) }, files);
    await prune({ name: 'new', tasks: tasks(false, ['a', 'b']) });
    expect(await prune({ name: 'new', tasks: tasks(false, ['a']) })).to.eql(['a', 'inner', 'once']);
  });

  it('holds nothing for a new skipped task that could not have made it', async () => {
    await prune({ tasks: [looped(['a', 'b'])] });
    const skipped = [
      { helm: { name: 'r', namespace: 'n', chart_ref: 'c' } },
      { k8s: { definition: { ...b.object('s'), kind: 'Secret' } } },
      { k8s: { state: 'absent', src: 'old.yaml' } },
    ];
    expect(await prune({ tasks: [looped(['a']), { block: skipped, when: false }] })).to.eql(['a']);
  });

  it('does not take back a forgotten object whose name was generated', async () => {
    const tasks = [{ k8s: { definition: b.object('', { generateName: 'g-' }) }, vars: { runbook_prune: true } }];
    const [first] = await prune({ tasks });
    await b.run(['state', 'forget', '--all']);
    await prune({ tasks });
    expect(b.recorded()).to.have.length(1).and.not.include(first);
    expect(await prune({ tasks }, {}, { allowMassPrune: true }))
      .to.have.length(2)
      .and.include(first);
  });
});
