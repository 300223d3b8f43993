import { expect } from 'chai';
import fc from 'fast-check';
import { stateBench } from './support.ts';

const NAMES = ['a', 'b', 'c', 'd', 'e', 'theirs'];

const task = fc.record({
  name: fc.constantFrom('one', 'two', 'three'),
  objects: fc.subarray(NAMES, { minLength: 1, maxLength: 3 }),
  form: fc.constantFrom('documents', 'loop', 'include'),
});
const edit = fc.oneof(
  fc.record({ kind: fc.constant('add'), at: fc.nat(), task }),
  fc.record({ kind: fc.constantFrom('remove', 'rename', 'shrink', 'none'), at: fc.nat(), task }),
);
const step = fc.record({
  edit,
  /** Of each task, by position. */
  skips: fc.array(fc.constantFrom('', '', '', '', 'all', 'first item'), { minLength: 8, maxLength: 8 }),
  failure: fc.constantFrom('', '', '', '', 'stops', 'ignored'),
});

describe('prune, over random edits, skips and failures', () => {
  it('never deletes what is still wanted, or what it did not create', async () => {
    let deletions = 0;
    const property = fc.asyncProperty(
      fc.array(task, { minLength: 2, maxLength: 3 }),
      fc.array(step, { minLength: 5, maxLength: 5 }),
      async (first, steps) => {
        const b = await stateBench();
        await b.cluster.send('POST', b.maps, b.object('theirs'));
        const model = first.map((one) => ({ ...one }));
        const files = { 'inner.yaml': JSON.stringify([b.task('{{ item }}')]) };
        // Every task runs in full once, as it must before it can be known to want anything.
        for (const { edit, skips, failure } of [{ edit: undefined, skips: [], failure: '' }, ...steps]) {
          const chosen = edit && model[edit.at % model.length];
          if (edit?.kind === 'add') model.splice(edit.at % (model.length + 1), 0, { ...edit.task });
          else if (chosen && edit.kind === 'remove') model.splice(model.indexOf(chosen), 1);
          else if (chosen && edit.kind === 'rename') chosen.name += '!';
          else if (chosen && edit.kind === 'shrink')
            chosen.objects = chosen.objects.slice(chosen.objects.length > 1 ? 1 : 0);

          const tasks: object[] = model.map(({ name, objects, form }, index) => {
            if (form === 'documents')
              return { name, k8s: { definition: objects.map((one) => b.object(one)) }, when: !skips[index] };
            const when = skips[index] === 'first item' ? `item != '${objects[0]}'` : !skips[index];
            const action =
              form === 'loop' ? { k8s: { definition: b.object('{{ item }}') } } : { include_tasks: 'inner.yaml' };
            return { name, ...action, loop: objects, when };
          });
          if (failure) tasks.splice(1, 0, { fail: {}, ignore_errors: failure === 'ignored' });
          const before = await b.live();
          const run = await b.prune(tasks, { files, allowMassPrune: true });
          const now = await b.live();
          const deleted = before.filter((name: string) => !now.includes(name));
          const wanted = ['theirs', ...model.flatMap(({ objects }) => objects)];
          expect(run.code, run.text).to.equal(failure === 'stops' ? 2 : 0);
          expect(
            deleted.filter((name: string) => failure || wanted.includes(name)),
            run.text,
          ).to.eql([]);
          expect(b.recorded()).to.have.members(now.filter((name: string) => name !== 'theirs'));
          deletions += deleted.length;
        }
      },
    );
    await fc.assert(property, { seed: 7, numRuns: Number(process.env.RUNBOOK_PRUNE_RUNS ?? 20), endOnFailure: true });
    expect(deletions).to.be.above(3);
  }).timeout(600_000);
});
