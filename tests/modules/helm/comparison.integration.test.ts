/** Generated objects, both ways: no edit gives no difference, and any edit to a stated field gives one. */
import { expect } from 'chai';
import { helmBench, noteChart } from '../../support/helm.ts';
import { deployment } from '../../support/manifests.ts';

const REMOVE = Symbol('remove');

/** A field, what a chart may state for it, and what a person may make of it. */
type Field = [path: string, stated: unknown[], edits: unknown[]];

const POD = 'spec/template/spec';
const MAIN = `${POD}/containers/0`;
const variable = (name, value) => ({ name, value });
const repeated = [variable('A', '1'), variable('B', ''), variable('A', '2')];

const kinds: { plural: string; group: string; make: (name: string) => any; fields: Field[] }[] = [
  {
    plural: 'deployments',
    group: 'apis/apps/v1',
    make: (name) => deployment(name),
    fields: [
      [`${POD}/hostNetwork`, [false], [true]],
      [`${POD}/hostPID`, [true], [REMOVE]],
      [`${POD}/automountServiceAccountToken`, [false], [true, REMOVE]],
      [`${POD}/priorityClassName`, ['', 'low'], ['high']],
      [`${POD}/tolerations`, [[]], [[{ operator: 'Exists' }]]],
      [`${POD}/securityContext`, [{ runAsUser: 0 }], [{ runAsUser: 1 }, {}]],
      [`${MAIN}/args`, [[], ['a']], [['b']]],
      [`${MAIN}/imagePullPolicy`, ['', 'IfNotPresent'], ['Never']],
      [`${MAIN}/resources`, [{ limits: { cpu: '1000m' } }, { limits: { cpu: 0.5 } }], [{ limits: { cpu: '2' } }]],
      [`${MAIN}/securityContext`, [{ allowPrivilegeEscalation: false }], [{ allowPrivilegeEscalation: true }, REMOVE]],
      [`${MAIN}/env`, [repeated, repeated.slice(0, 2)], [[variable('A', '1'), variable('B', 'set')]]],
      [`${MAIN}/ports`, [[{ containerPort: 80, hostPort: 0, protocol: '' }]], [[{ containerPort: 81 }]]],
      ['spec/minReadySeconds', [0], [5]],
    ],
  },
  {
    plural: 'networkpolicies',
    group: 'apis/networking.k8s.io/v1',
    make: (name) => ({
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: { name },
      spec: { podSelector: {}, policyTypes: ['Ingress', 'Egress'] },
    }),
    fields: [
      ['spec/ingress', [[], undefined, [{ ports: [{ port: 80 }] }]], [[{}]]],
      ['spec/egress', [[]], [[{}]]],
      ['spec/podSelector', [{}], [{ matchLabels: { only: 'this' } }]],
    ],
  },
  {
    plural: 'configmaps',
    group: 'api/v1',
    make: (name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, annotations: {} }, data: {} }),
    fields: [
      ['data/value', ['', 'on'], ['off', REMOVE]],
      ['metadata/annotations/note', [''], ['filled', REMOVE]],
    ],
  },
];

function generate(seed: number) {
  let state = seed;
  const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const pick = (items) => items[Math.floor(random() * items.length)];
  return kinds.flatMap(({ make, fields, ...place }) =>
    fields.flatMap((edited, index) =>
      edited[2].map((value, variant) => {
        const name = `${place.plural}-${index}-${variant}`;
        const object = make(name);
        for (const [path, stated] of fields.filter((field) => field === edited || random() < 0.5)) {
          const steps = path.split('/');
          steps.slice(0, -1).reduce((inner, step) => inner[step], object)[steps.at(-1)!] = pick(stated);
        }
        const path = `/${edited[0]}`;
        return { ...place, name, object, edit: value === REMOVE ? { op: 'remove', path } : { op: 'add', path, value } };
      }),
    ),
  );
}

describe('comparing generated objects with the cluster', () => {
  for (const [seed, version, more] of [
    [1, 'helm3', {}],
    [2, 'helm4', { server_side: 'true' }],
  ] as const) {
    it(`finds each edit and nothing else (seed ${seed}, ${version})`, async () => {
      const bench = await helmBench(version);
      // Server-side apply refuses a repeated variable.
      const samples = JSON.parse(
        JSON.stringify(generate(seed)).replaceAll('"A","value":"2"', version === 'helm4' ? '"C","value":"2"' : '$&'),
      );
      const definition = samples.map(({ object }) => object);
      const chart_ref = noteChart({
        'templates/all.yaml': definition.map((each) => JSON.stringify(each)).join('\n---\n'),
      });
      const args = { name: 'generated', chart_ref, drift: 'repair', ...more };
      const drifted = async () => (await bench.helm(args)).result.drift.map((line) => line.split(' ')[1]);
      await bench.helm(args);
      expect(await drifted()).to.deep.equal([]);
      expect((await bench.task('k8s', { namespace: bench.namespace, definition })).status).to.equal('ok');

      for (const { group, plural, name, edit } of samples) {
        await bench.cluster.send(
          'PATCH',
          `/${group}/namespaces/${bench.namespace}/${plural}/${name}`,
          [edit],
          'application/json-patch+json',
        );
      }
      // To k8s, an empty map or a field that is left out asks for nothing.
      const stated = definition.filter(({ kind }) => kind !== 'NetworkPolicy');
      const preview = await bench.task('k8s', { namespace: bench.namespace, definition: stated }, { check: true });
      expect(
        preview.result.result.results.filter(({ changed }) => !changed).map(({ result }) => result.metadata.name),
      ).to.deep.equal([]);
      expect(await drifted()).to.have.members(samples.map(({ name }) => name));
      expect(await drifted()).to.deep.equal([]);
    });
  }
});
