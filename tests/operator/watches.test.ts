import { join } from 'node:path';
import { expect } from 'chai';
import { RunbookError } from '../../module_utils/errors.ts';
import { parseDuration } from '../../module_utils/go-duration.ts';
import { readWatches } from '../../operator/watches.ts';
import { tempFolder } from '../support/folders.ts';

const HEAD = '- group: example.com\n  version: v1\n  kind: Shop\n';
const WATCH = `${HEAD}  role: shop\n`;

function read(text: string, env = {}) {
  const cwd = tempFolder({
    'watches.yaml': text,
    'roles/shop/tasks/main.yaml': '[]',
    'more/roles/nested/tasks/main.yaml': '[]',
    'collections/ansible_collections/acme/tools/roles/packed/tasks/main.yaml': '[]',
    'playbooks/leave.yaml': '[]',
  });
  const warnings: string[] = [];
  const warn = (message: string, { line }: { line: number }) => warnings.push(`${line}: ${message}`);
  const surroundings = { cwd, env, rolesPath: [join(cwd, 'more')], collectionsPath: [], warn };
  return { cwd, warnings, watches: readWatches(join(cwd, 'watches.yaml'), surroundings) };
}

describe('watches.yaml', () => {
  it('has the defaults of ansible-operator', () => {
    const { cwd, watches } = read(WATCH);
    expect(watches).to.eql([
      {
        group: 'example.com',
        version: 'v1',
        kind: 'Shop',
        content: { type: 'role', name: 'shop', path: join(cwd, 'roles/shop') },
        vars: {},
        finalizer: undefined,
        reconcilePeriod: undefined,
        manageStatus: true,
        watchDependentResources: true,
        watchClusterScopedResources: false,
        watchAnnotationsChanges: false,
        snakeCaseParameters: true,
        markUnsafe: false,
        selector: '',
        blacklist: [],
      },
    ]);
  });

  it('reads the same with a byte order mark and CRLF', () => {
    const [watch] = read(`\ufeff${WATCH}  reconcilePeriod: 1m30s\n`.replaceAll('\n', '\r\n')).watches;
    expect(watch).to.include({ kind: 'Shop', reconcilePeriod: 90_000 });
  });

  it('fills in the environment, and leaves what is unset', () => {
    const [watch] = read(`${WATCH}  vars: {a: $A, b: "\${A}x", c: "$UNSET", d: "$constructor"}\n`, {
      A: 'one',
    }).watches;
    expect(watch!.vars).to.eql({ a: 'one', b: 'onex', c: '${UNSET}', d: '${constructor}' });
  });

  it('finds a role under a path entry or in a collection, and prefers a playbook', () => {
    const content = (lines: string) => read(HEAD + lines).watches[0]!.content;
    expect(content('  role: nested').path).to.match(/more\/roles\/nested$/);
    expect(content('  role: acme.tools.packed')).to.include({ name: 'acme.tools.packed' });
    expect(content('  role: shop\n  playbook: playbooks/leave.yaml').type).to.equal('playbook');
  });

  it('gives a finalizer the main content unless it has its own', () => {
    const finalizer = (text: string) => read(`${WATCH}  finalizer: {name: a/b, ${text}}`).watches[0]!.finalizer!;
    expect(finalizer('vars: {x: 1}').content.type).to.equal('role');
    expect(finalizer('playbook: playbooks/leave.yaml').content.type).to.equal('playbook');
  });

  it('writes a selector as the API server takes it', () => {
    const expressions = '[{key: b, operator: NotIn, values: [x, 2]}, {key: c, operator: DoesNotExist}]';
    const [watch] = read(`${WATCH}  selector: {matchLabels: {a: 1}, matchExpressions: ${expressions}}`).watches;
    expect(watch!.selector).to.equal('a=1,b notin (x,2),!c');
  });

  it('warns of a key that it does not know', () => {
    const { warnings } = read(`${WATCH}  markunsafe: true\n  maxRunnerArtifacts: 3`);
    expect(warnings).to.have.length(1);
    expect(warnings[0]).to.match(/^5: The key 'markunsafe' is unknown.*markUnsafe/);
  });

  const faults: [string, string, number][] = [
    ['', 'Expected a list of watches', 1],
    ['- text', 'A watch must be a mapping', 1],
    ['- {version: v1, role: shop}', 'kind must not be empty', 1],
    [HEAD, 'needs a role or a playbook', 1],
    [`${HEAD}  role: gone`, "The role 'gone' was not found", 4],
    [`${HEAD}  playbook: gone.yaml`, 'gone.yaml could not be found', 4],
    [WATCH + WATCH, 'example.com/v1, Kind=Shop is watched twice', 7],
    [WATCH.replace('example.com', '${GROUP}'), 'GROUP is not set', 1],
    [`${WATCH}  reconcilePeriod: 30`, 'not a duration', 5],
    [`${WATCH}  markUnsafe: maybe`, 'markUnsafe must be true or false', 5],
    [`${WATCH}  vars: [a]`, 'vars must be a mapping', 5],
    [`${WATCH}  finalizer: {name: a/b}`, 'needs a playbook, a role or vars', 5],
    [`${WATCH}  selector: {matchLabels: {a: "x y"}}`, 'not a label selector', 5],
    [`${WATCH}  selector: {matchExpressions: [{key: a, operator: In}]}`, 'In needs values', 5],
  ];
  for (const [text, message, line] of faults) {
    it(`refuses a file with "${message}"`, () => {
      expect(() => read(text))
        .to.throw(RunbookError, message)
        .with.nested.property('position.line', line);
    });
  }
});

describe('a Go duration', () => {
  it('is read with any units, and refused without', () => {
    expect(['0', '1h30m', '1.5s', '250ms', '-1m', '.5h'].map(parseDuration)).to.eql([0, 5.4e6, 1500, 250, -6e4, 1.8e6]);
    for (const text of ['', '5', '1d', 's', '1h 2m', '1hx']) expect(parseDuration(text), text).to.equal(undefined);
  });
});
