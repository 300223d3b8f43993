import { expect } from 'chai';
import fc from 'fast-check';
import { playTasks, succeeded } from '../support/play.ts';
import { mostAtOnce, worker } from './support.ts';

describe('depends_on', () => {
  it('starts each task when its dependencies end, and waits at a barrier', async () => {
    const log: string[] = [];
    const tasks = `
- {work: {label: first}}
- {work: {label: slow, ms: 300}, depends_on: []}
- {work: {label: quick}, id: quick, depends_on: [], register: quick}
- {work: {label: "after-{{ quick.label }}"}, depends_on: [quick]}
- {work: {label: last}}`;
    succeeded(await playTasks(tasks, { modules: [worker(log)] }));
    expect(log.join(' ')).to.equal('+first -first +slow +quick -quick +after-quick -after-quick -slow +last -last');
  });

  it('runs no more at once than --forks', async () => {
    const log: string[] = [];
    await playTasks(Array(6).fill({ work: { ms: 20 }, depends_on: [] }), { modules: [worker(log)], forks: 2 });
    expect([log.length, mostAtOnce(log)]).to.eql([12, 2]);
  });

  it('starts nothing after a failure, lets running tasks end, then rescues', async () => {
    const log: string[] = [];
    const tasks = `
- block:
    - {work: {label: slow, ms: 100}, id: slow, depends_on: []}
    - {work: {label: bad, fail: true}, depends_on: []}
    - {work: {label: never}, depends_on: slow}
  rescue:
    - {work: {label: rescue}}`;
    succeeded(await playTasks(tasks, { modules: [worker(log)] }));
    expect(log.join(' ')).to.equal('+slow +bad -bad -slow +rescue -rescue');
  });

  it('counts a skipped or ignored dependency as met, and warns when tags leave one out', async () => {
    const tasks = `
- {work: {fail: true}, id: a, depends_on: [], ignore_errors: true, tags: x}
- {work: {}, id: b, depends_on: [], when: false, tags: x}
- {work: {}, id: c, depends_on: []}
- {name: goes on, work: {}, depends_on: [a, b, c], tags: x}`;
    const run = await playTasks(tasks, { modules: [worker()], tags: ['x'] });
    expect(run.task('goes on').status).to.equal('ok');
    expect(run.warnings.join()).to.include("depends on 'c'");
  });

  it('refuses to read a result that may not be there yet, even behind default()', async () => {
    const tasks = `
- {work: {}, depends_on: [], register: other}
- {work: {label: "{{ other.label | default('none') }}"}, depends_on: []}`;
    const run = await playTasks(tasks, { modules: [worker()], forks: 1 });
    expect(run.errors.join()).to.include("'other' is registered by the task at line 5");
  });

  it('refuses two unordered writers of one name or one object', async () => {
    const twice = (task: object) => playTasks([task, task], { modules: [worker()] });
    expect((await twice({ work: {}, depends_on: [], register: 'a' })).code).to.equal(4);
    expect((await twice({ work: { object: 'a' }, depends_on: [] })).errors.join()).to.include(
      'ConfigMap/a is also written',
    );
    succeeded(await twice({ work: { object: 'a' } }));
  });

  it('gives the same results with one worker and with many', async () => {
    const node = fc.record({ ms: fc.nat(8), parents: fc.array(fc.nat(), { maxLength: 2 }), skip: fc.boolean() });
    await fc.assert(
      fc.asyncProperty(fc.array(node, { minLength: 2, maxLength: 7 }), async (nodes) => {
        const tasks = nodes.map(({ ms, parents, skip }, index) => {
          const ids = index === 0 ? [] : parents.map((parent) => `t${parent % index}`);
          const label = `${index}(${ids.map((id) => `{{ ${id}.label | default('-') }}`).join()})`;
          return { work: { ms, label }, id: `t${index}`, register: `t${index}`, depends_on: ids, when: !skip };
        });
        const all = [...tasks, { name: 'all', debug: { msg: tasks.map(({ id }) => `{{ ${id} }}`) } }];
        const outcome = async (forks: number) => {
          const run = succeeded(await playTasks(all, { modules: [worker()], forks }));
          return [run.task('all').result, run.stats];
        };
        expect(await outcome(8)).to.eql(await outcome(1));
      }),
      { seed: 7, numRuns: 15 },
    );
  });
});
