import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { packageRoot } from '../../module_utils/package-root.ts';
import { tempFolder } from '../support/folders.ts';
import { codesOf, findingsIn, project } from './support.ts';

const str = { type: 'str' };
const places = async (folder: string) => (await findingsIn(folder)).map(({ code, at }) => `${at} ${code}`);

describe('sanity', () => {
  it('passes the shipped modules with no waiver', async () => {
    expect(await findingsIn(packageRoot)).to.deep.equal([]);
  });

  describe('on a copy of the modules that take manifests', () => {
    async function withTypeLine(replacement: string) {
      const folder = tempFolder();
      const modules = ['k8s', 'k8s_scale'].flatMap((name) =>
        ['ts', 'yml'].map((end) => `modules/kubernetes/${name}.${end}`),
      );
      for (const path of ['docs_fragments', ...modules])
        cpSync(join(packageRoot, path), join(folder, path), { recursive: true });
      symlinkSync(join(packageRoot, 'module_utils'), join(folder, 'module_utils'));
      const fragment = join(folder, 'docs_fragments/k8s_resource.yml');
      writeFileSync(fragment, readFileSync(fragment, 'utf8').replace(/ *type: manifests\n/, replacement));
      return (await findingsIn(folder)).map(({ code, at }) => `${at.replace(/:\d+$/, '')} ${code}`);
    }

    it('notices the type changed to str, once for each module', async () => {
      const finding = 'docs_fragments/k8s_resource.yml doc-type-does-not-match-spec';
      expect(await withTypeLine('    type: str\n')).to.deep.equal([finding, finding]);
    });

    it('notices the type deleted', async () => {
      const finding = 'docs_fragments/k8s_resource.yml parameter-type-not-in-doc';
      expect(await withTypeLine('')).to.deep.equal([finding, finding]);
    });
  });

  it('reports every finding in one pass, each at its line', async () => {
    const folder = project({
      files: {
        'lib/piece.ts': "export const piece = {\n  other: { type: 'str' },\n  token: { type: 'str' },\n};\n",
        'modules/thing.ts': `import { defineModule } from 'runbook';
import { piece } from '../lib/piece.js';
export default defineModule({
  name: 'thing',
  spec: {
    ...piece,
    name: { type: 'list' },
    size: { type: 'dict', options: { unit: { type: 'int' } } },
  },
  requiredOneOf: [['name', 'nome']],
  checkMode: 'full',
  run: () => ({}),
});`,
        'docs_fragments/piece.yml':
          'options:\n  other: {description: x, type: int}\n  token: {description: x, type: str}\n',
        'modules/thing.yml': `module: thing
short_description: x
description: x
autor: x
extends_documentation_fragment: piece
options:
  name: {description: [1], type: list}
  size:
    description: x
    type: dict
    suboptions:
      unit:
        description: x
        type: str
examples: |
  - thing: {name: x}
  - thing:
      name: x
      sise: {}
returns: {}
`,
      },
    });
    expect(await places(folder)).to.deep.equal([
      'docs_fragments/piece.yml:2 doc-type-does-not-match-spec',
      'lib/piece.ts:3 no-log-needed',
      'modules/thing.ts:7 parameter-list-no-elements',
      'modules/thing.ts:10 required_one_of-unknown',
      'modules/thing.yml:1 invalid-documentation',
      'modules/thing.yml:4 invalid-documentation',
      'modules/thing.yml:7 invalid-documentation',
      'modules/thing.yml:14 doc-type-does-not-match-spec',
      'modules/thing.yml:19 invalid-examples',
    ]);
  });

  it('reads docs as YAML 1.1, saved in any way, and compares values after conversion', async () => {
    const docs = `\ufeffmodule: thing
short_description: x
description: x
author: x
options:
  on: &flag {description: x, type: bool, default: yes, required: no}
  off: {<<: *flag, default: 'false'}
  mode: {description: x, type: int, default: 0644, choices: ['420', 1]}
examples: '- thing:'
returns: {}
---`;
    const spec = {
      on: { type: 'bool', default: true },
      off: { type: 'bool', default: false },
      mode: { type: 'int', default: 420, choices: [1, 420] },
    };
    expect(await codesOf({ spec, files: { 'modules/thing.yml': docs.replaceAll('\n', '\r\n') } })).to.deep.equal([]);
  });

  it("prefers a module's own entry to a fragment's, and an earlier fragment to a later one", async () => {
    const fragment = (a: string, b: string) =>
      `options: {a: {description: x, type: ${a}}, b: {description: x, type: ${b}}}`;
    const files = {
      'docs_fragments/first.yml': fragment('int', 'str'),
      'docs_fragments/last.yml': fragment('int', 'int'),
    };
    const docs = { extends_documentation_fragment: ['first', 'last'] };
    expect(await codesOf({ spec: { a: str, b: str }, options: { a: str }, docs, files })).to.deep.equal([]);
  });

  for (const [text, finding] of [
    ['# nothing yet\n', 'modules/thing.yml:1 missing-documentation'],
    ['module: thing\nnotes: &loop [*loop]\n', 'modules/thing.yml:2 documentation-syntax-error'],
    ['module: thing\rnotes: []\rauthor: "a" b\r', 'modules/thing.yml:3 documentation-syntax-error'],
    ['module: thing\n---\nnotes: []\n', 'modules/thing.yml:2 documentation-syntax-error'],
  ]) {
    it(`refuses the docs ${JSON.stringify(text)}`, async () => {
      expect(await places(project({ files: { 'modules/thing.yml': text } }))).to.deep.equal([finding]);
    });
  }

  it('refuses a type that is a function', async () => {
    const codes = await codesOf({ spec: '{ a: { type: (value) => value } }', options: { a: str } });
    expect(codes).to.deep.equal(['invalid-ansiblemodule-schema']);
  });

  it('checks a multi-document definition in an example', async () => {
    const spec = { definition: { type: 'manifests' } };
    const examples = '- thing:\n    definition: |\n      kind: A\n      ---\n      kind: [B\n';
    const [finding] = await findingsIn(project({ spec, options: spec, docs: { examples } }));
    expect(finding?.code).to.equal('invalid-examples');
    expect(finding?.message).to.contain('document 2');
  });

  it('wants an example that uses the module', async () => {
    expect(await codesOf({ docs: { examples: '- debug: {msg: hi}\n' } })).to.deep.equal(['invalid-examples']);
  });

  describe('with an ignore file', () => {
    const spec = { token: str, secret: str };
    const ignoring = (text: string) =>
      places(project({ spec, options: spec, files: { 'tests/sanity/ignore.txt': text } }));

    it("waives a code for a file, in ansible-test's spelling too", async () => {
      expect(await ignoring('modules/thing.ts no-log-needed # not secrets')).to.deep.equal([]);
      expect(await ignoring('\ufeffmodules/thing.yml validate-modules:no-log-needed\r\n')).to.deep.equal([]);
      expect(await ignoring('modules/thing.ts validate-modules!skip\n')).to.deep.equal([]);
    });

    it('waives one option and not the next', async () => {
      expect(await ignoring('modules/thing.ts no-log-needed token\n')).to.deep.equal([
        'modules/thing.ts:4 no-log-needed',
      ]);
    });

    it('refuses each entry that is malformed, repeated or stale', async () => {
      const good = 'modules/thing.ts no-log-needed';
      const lines = [good, good, '', '# why', ` ${good}`, 'modules/gone.ts no-log-needed', `${good}x`, `${good} other`];
      expect(await ignoring(lines.join('\n'))).to.deep.equal([
        ...[2, 3, 4, 5, 6, 7].map((line) => `tests/sanity/ignore.txt:${line} invalid-ignore`),
        'tests/sanity/ignore.txt:8 stale-ignore',
      ]);
    });
  });
});
