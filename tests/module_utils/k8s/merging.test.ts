import { expect } from 'chai';
import fc from 'fast-check';
import { hideFields } from '../../../module_utils/k8s/hidden-fields.ts';
import { labelFilter } from '../../../module_utils/k8s/selectors.ts';
import { mergePatch, threeWayPatch } from '../../../module_utils/k8s/write/three-way.ts';
import { isSatisfied } from '../../../module_utils/k8s/write/unchanged.ts';

const plain = (value) => JSON.parse(JSON.stringify(value));
const seeded = { seed: 20, numRuns: 300 };

/** Pods whose keys and item names come from `names`, so that two of them overlap often. */
function pods(...names: string[]) {
  const [name, text] = [fc.constantFrom(...names), fc.constantFrom('1', '2', '3')];
  const keyed = (item) => fc.uniqueArray(item, { selector: (each: any) => each.name, maxLength: 3 });
  const env = keyed(fc.record({ name, value: text }, { requiredKeys: ['name'] }));
  const container = fc.record(
    { name, image: text, args: fc.array(text, { maxLength: 2 }), env },
    { requiredKeys: ['name'] },
  );
  const metadata = fc.record({ labels: fc.dictionary(name, text, { minKeys: 1 }) }, { requiredKeys: [] });
  const spec = fc.record({ containers: keyed(container), hostname: text }, { requiredKeys: ['containers'] });
  return fc.record({ metadata, spec }).map((pod) => plain({ apiVersion: 'v1', kind: 'Pod', ...pod }));
}

const applied = (last, wanted, live) => mergePatch(live, threeWayPatch(last, wanted, live));
const withoutEmptyLabels = (pod) => ({
  ...pod,
  metadata: Object.keys(pod.metadata.labels ?? {}).length > 0 ? pod.metadata : {},
});

describe('the three-way merge', () => {
  const ours = pods('a', 'b', 'c');
  const addTheirs = (pod, theirs) => ({
    ...pod,
    metadata: { labels: { ...pod.metadata.labels, ...theirs.metadata.labels } },
    spec: { ...pod.spec, nodeName: 'defaulted', containers: [...theirs.spec.containers, ...pod.spec.containers] },
  });

  it('gives exactly what is wanted when nobody else has written', () => {
    fc.assert(
      fc.property(
        ours,
        ours,
        (last, wanted) => void expect(withoutEmptyLabels(applied(last, wanted, last))).to.deep.equal(wanted),
      ),
      seeded,
    );
  });

  it('keeps all that others added', () => {
    const sorted = (pod) => ({
      ...pod,
      spec: { ...pod.spec, containers: pod.spec.containers.toSorted((a, b) => a.name.localeCompare(b.name)) },
    });
    const property = fc.property(ours, ours, pods('x', 'y'), (last, wanted, theirs) => {
      expect(sorted(applied(last, wanted, addTheirs(last, theirs)))).to.deep.equal(sorted(addTheirs(wanted, theirs)));
      expect(applied(last, last, addTheirs(last, theirs))).to.deep.equal(addTheirs(last, theirs));
    });
    fc.assert(property, seeded);
  });

  it('changes nothing the second time, and can prove it', () => {
    const property = fc.property(ours, ours, pods('a', 'b', 'x'), (last, wanted, live) => {
      const once = applied(last, wanted, live);
      expect(applied(wanted, wanted, once)).to.deep.equal(once);
      expect(isSatisfied(threeWayPatch(wanted, wanted, once), once, 'merge')).to.equal(true);
    });
    fc.assert(property, seeded);
  });
});

describe('the proof that a patch changes nothing', () => {
  it('holds for a JSON merge patch exactly when merging it changes nothing', () => {
    const property = fc.property(pods('a'), pods('a'), (patch, live) => {
      const same = JSON.stringify(mergePatch(live, patch)) === JSON.stringify(live);
      expect(isSatisfied(patch, live, 'merge')).to.equal(same);
    });
    fc.assert(property, { ...seeded, numRuns: 1000 });
  });

  it('sees through defaults only in lists that the server merges', () => {
    const pod = (spec) => ({ apiVersion: 'v1', kind: 'Pod', spec });
    const live = pod({
      containers: [{ name: 'a', tty: true }, { name: 'b' }],
      tolerations: [{ key: 'k', effect: 'NoSchedule' }],
    });
    expect(isSatisfied(pod({ containers: [{ name: 'a' }, { name: 'b' }] }), live)).to.equal(true);
    expect(isSatisfied(pod({ containers: [{ name: 'b' }, { name: 'a' }] }), live)).to.equal(false);
    expect(isSatisfied(pod({ tolerations: [{ key: 'k' }] }), live)).to.equal(false);
    const custom = (object) => ({ ...object, apiVersion: 'example.test/v1' });
    expect(isSatisfied(custom(pod({ containers: [{ name: 'a' }, { name: 'b' }] })), custom(live))).to.equal(false);
  });

  it("knows that a budget's selector is replaced whole", () => {
    const budget = (matchLabels) => ({
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      spec: { selector: { matchLabels } },
    });
    expect(isSatisfied(budget({ a: '1' }), budget({ a: '1', b: '2' }))).to.equal(false);
  });
});

describe('hidden fields', () => {
  it('removes keys and items, and what that leaves empty, from a copy', () => {
    const object = {
      metadata: { annotations: { 'a.b/c': '1' }, name: 'n' },
      list: [{ only: 1 }, { a: 1, b: 2 }],
      empty: {},
    };
    const before = plain(object);
    const hidden = hideFields(object, [
      'metadata.annotations[a.b/c]',
      'list[1].a',
      'list[0].only',
      'list[9]',
      'empty.x',
      'no.such',
    ]);
    expect(hidden).to.deep.equal({ metadata: { name: 'n' }, list: [{ b: 2 }], empty: {} });
    expect(object).to.deep.equal(before);
  });

  it('counts every index in the list as it was', () => {
    expect(hideFields({ env: ['a', 'b', 'c'] }, ['env[0]', 'env[1]'])).to.deep.equal({ env: ['c'] });
  });
});

describe('label selectors on definitions', () => {
  const matches = (selector) => labelFilter([selector])({ metadata: { labels: { tier: 'web', 'a.b/c': '' } } });

  it('match as the server would', () => {
    const matching = [
      'tier=web',
      'tier == web',
      'tier!=db',
      'other!=x',
      'tier in (db, web)',
      'other notin (x)',
      'a.b/c',
      '!other',
      'tier in (a,web),a.b/c=',
    ];
    expect(matching.filter((selector) => !matches(selector))).to.deep.equal([]);
    expect(
      ['tier=db', 'tier!=web', 'tier notin (web)', 'other', '!tier', 'tier=web,other'].filter(matches),
    ).to.deep.equal([]);
  });

  it('refuse what they cannot read', () => {
    expect(() => matches('tier in web')).to.throw("'tier in web' is not a label selector");
  });
});
