import { expect } from 'chai';
import fc from 'fast-check';
import { book, makes, scenario } from './scenario.ts';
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

const FIRST_RUN = "lookup('file', 'phase') == '0'";

/** How a task comes by its objects, given their names as a Jinja list. Only a static one shows that an item is gone. */
const FORMS: Record<
  string,
  {
    isStatic?: true;
    prefix?: string;
    tasks(id: string, list: string, loop: (items: string, name?: string) => string): string;
  }
> = {
  static: { isStatic: true, tasks: (_, list, loop) => loop(list) },
  'static, through set_fact': {
    isStatic: true,
    tasks: (id, list, loop) => `- {name: Set ${id}, set_fact: {${id}: "{{ ${list} }}"}}\n${loop(id)}`,
  },
  'static, if missing': {
    isStatic: true,
    tasks: (_, list, loop) => loop(list).replace(/}$/, ', when: item not in existing}'),
  },
  '-e': { isStatic: true, prefix: 'extra', tasks: (_, list, loop) => loop(list, '{{ extra }}-{{ item }}') },
  inventory: { isStatic: true, prefix: 'site', tasks: (_, list, loop) => loop(list, '{{ site }}-{{ item }}') },
  register: { tasks: (_, list, loop) => loop(`${list} | difference(existing)`) },
  lookup: {
    tasks: (_, list, loop) =>
      loop(
        `${list} | difference(query('k8s', kind='ConfigMap', namespace=lookup('env', 'NS')) | map(attribute='metadata.name'))`,
      ),
  },
  'skipped set_fact': {
    tasks: (id, list, loop) =>
      `- {name: Set ${id}, set_fact: {${id}: "{{ ${list} }}"}, when: "${FIRST_RUN}"}\n${loop(`${id} | default([])`)}`,
  },
};

describe('prune, over random playbooks that read registers, lookups, -e and inventories', () => {
  const round = fc.record({
    edit: fc.constantFrom('none', 'none', 'add item', 'remove item', 'remove item', 'remove task', 'rename task'),
    at: fc.nat(),
    extra: fc.constantFrom('prod', 'prod', 'stage'),
    site: fc.constantFrom('east', 'east', 'east', 'west'),
  });

  it('prunes nothing unedited or wanted, and does prune what a static edit removed', async () => {
    let removals = 0;
    const forms = fc.array(fc.constantFrom(...Object.keys(FORMS)), { minLength: 3, maxLength: 4 });
    const property = fc.asyncProperty(
      forms,
      fc.array(round, { minLength: 6, maxLength: 6 }),
      async (chosen, rounds) => {
        const host = (site: string) => `localhost ansible_connection=local site=${site}`;
        const s = await scenario({ east: host('east'), west: host('west') });
        const model = chosen.map((form, index) => ({
          form: FORMS[form]!,
          id: `t${index}`,
          name: `t${index}`,
          items: ['a', 'b', 'c'],
        }));
        let earlier: (typeof rounds)[number] | undefined;
        const usedSites = new Set<string>();
        const usedExtras = new Set<string>();
        for (const [index, now] of [
          { edit: 'none', at: 0, extra: 'prod', site: 'east' } as const,
          ...rounds,
        ].entries()) {
          const task = model[now.at % model.length];
          const nameOf = ({ form, id }: (typeof model)[number], item: string) =>
            [{ extra: now.extra, site: now.site }[form.prefix ?? ''], id, item].filter(Boolean).join('-');
          let removed: string[] = [];
          if (task && now.edit === 'add item') task.items.push(`n${index}`);
          if (task && now.edit === 'rename task') task.name += 'x';
          if (task && now.edit === 'remove item') removed = task.items.splice(0, 1).filter(() => task.form.isStatic);
          if (task && now.edit === 'remove task') removed = model.splice(model.indexOf(task), 1)[0]!.items;
          const tasks = model.map(({ form, id, name, items }) => {
            const loop = (list: string, object = '{{ item }}') =>
              `- {name: ${name}, ${makes(object)}, loop: "{{ ${list} }}"}`;
            return form.tasks(id, `[${items.map((item) => `'${id}-${item}'`).join(', ')}]`, loop);
          });
          const existing = `vars: {existing: "{{ found.resources | map(attribute='metadata.name') }}"}`;
          const find = '- {k8s_info: {kind: ConfigMap}, register: found}';
          s.write({ 'site.yaml': book([find, ...tasks].join('\n'), existing), phase: String(index) });

          const before: string[] = await s.live();
          await s.play({ extraVars: [`extra=${now.extra}`], inventory: [now.site], allowMassPrune: true });
          const after: string[] = await s.live();
          const deleted = before.filter((name) => !after.includes(name));
          const isWanted = (name: string) =>
            model.some(({ id, items }) => items.some((item) => name.endsWith(`${id}-${item}`)));
          expect(deleted.filter(isWanted), s.output()).to.eql([]);
          const isSameEnvironment = earlier?.extra === now.extra && earlier.site === now.site;
          if (now.edit === 'none' && isSameEnvironment) expect(deleted, s.output()).to.eql([]);
          // Another environment may still want what this one has removed.
          const isAlone =
            usedSites.add(now.site).size === 1 &&
            (usedExtras.add(now.extra).size === 1 || task?.form.prefix !== 'extra');
          const due =
            isAlone && task ? removed.map((item) => nameOf(task, item)).filter((name) => before.includes(name)) : [];
          expect(deleted, s.output()).to.include.members(due);
          removals += due.length;
          earlier = now;
        }
      },
    );
    await fc.assert(property, { seed: 11, numRuns: Number(process.env.RUNBOOK_PRUNE_RUNS ?? 12), endOnFailure: true });
    expect(removals).to.be.above(5);
  }).timeout(600_000);
});
