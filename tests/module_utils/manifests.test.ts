import { expect } from 'chai';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { compactJson, parseJson } from '../../module_utils/json.ts';
import { toManifests } from '../../module_utils/manifests.ts';

describe('manifests', () => {
  it('takes a map, text, or a list of either, and drops empty documents', () => {
    const text = '---\n# only a comment\n---\nkind: A\ndata: |\n  ---\n...\n---\n{"kind": "B"}\n---\n';
    expect(toManifests([text, { kind: 'C' }, null])).to.eql([
      { kind: 'A', data: '---\n' },
      { kind: 'B' },
      { kind: 'C' },
    ]);
  });

  it('expands a List kind only when it has items', () => {
    expect(toManifests({ kind: 'List', items: [{ kind: 'A' }] })).to.eql([{ kind: 'A' }]);
    expect(toManifests({ apiVersion: 'v1', kind: 'PodList', items: [{ a: 1 }] })).to.eql([
      { apiVersion: 'v1', kind: 'Pod', a: 1 },
    ]);
    expect(toManifests({ kind: 'AllowList', spec: {} })).to.eql([{ kind: 'AllowList', spec: {} }]);
  });

  it('names the document and line of a fault', () => {
    expect(() => toManifests('# c\n---\nkind: A\n---\nkind: B\n\tx: 1\n')).to.throw('document 2, line 6');
    expect(() => toManifests('kind: A\n---\napp.yaml\n', { file: 'f' }))
      .to.throw('Document 2, line 3, is text')
      .with.nested.property('position.file', 'f');
  });

  it('gives back any documents that were joined, with either line end', () => {
    const text = fc
      .array(fc.constantFrom('---', '...', '\n', '# ', 'a', 'é', ': ', 'yes', '1'))
      .map((parts) => parts.join(''));
    const objects = fc.array(
      fc.dictionary(fc.constantFrom('a', 'b', '---'), fc.oneof(text, fc.integer(), fc.array(text)), {
        noNullPrototype: true,
      }),
    );
    fc.assert(
      fc.property(objects, fc.constantFrom('\n', '\r\n'), (documents, lineEnd) => {
        const joined = documents.map((each) => `---\n${stringify(each, { version: '1.1' })}`).join('');
        expect(toManifests(joined.replaceAll('\n', lineEnd))).to.eql(documents);
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  it('carries large integers to the wire and back', () => {
    const text = '{"a":9007199254740993,"b":[":12345678901234567890,",-9223372036854775808,1.5]}';
    expect(parseJson(text)).to.eql({ a: 9007199254740993n, b: [':12345678901234567890,', -9223372036854775808n, 1.5] });
    expect(compactJson(parseJson(text))).to.equal(text);
  });
});
