import { expect } from 'chai';
import { createRegistry } from '../../modules/registry.ts';
import { DocLibrary } from '../../sanity/docs/library.ts';
import { documentedChoices, type OptionDoc, type OptionDocs } from '../../sanity/docs/types.ts';
import { compareOptions } from '../../sanity/rules/match.ts';

type Mutant<T> = [what: string, expected: string, mutated: T];

/** Another value of the same type, so that it is the comparison that must notice and not the conversion. */
function other(value: any): any {
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'string') return `${value}x`;
  if (Array.isArray(value)) return value.length > 0 ? value.slice(1) : ['1'];
  return Number.isNaN(Number(value)) ? { ...value, extra: 1 } : Number(value) + 1;
}

function* optionMutants(doc: OptionDoc): Iterable<Mutant<OptionDoc>> {
  const otherType = (type?: string) => (type === 'raw' ? 'dict' : 'raw');
  yield ['type changed', 'doc-type-does-not-match-spec|implied-', { ...doc, type: otherType(doc.type) }];
  yield ['type removed', 'parameter-type-not-in-doc|doc-missing-type', { ...doc, type: undefined }];
  yield ['elements changed', 'doc-elements-mismatch', { ...doc, elements: otherType(doc.elements) }];
  if (doc.elements) yield ['elements removed', 'doc-elements-mismatch', { ...doc, elements: undefined }];
  yield ['required flipped', 'doc-required-mismatch', { ...doc, required: !doc.required }];
  if (doc.required) yield ['required removed', 'doc-required-mismatch', { ...doc, required: undefined }];
  if (doc.default === undefined || doc.default === null) {
    yield ['default added', 'doc-default-', { ...doc, default: '1' }];
  } else {
    yield ['default changed', 'doc-default-', { ...doc, default: other(doc.default) }];
    yield ['default removed', 'doc-default-does-not-match-spec', { ...doc, default: undefined }];
  }
  const lists = [
    ['choices', documentedChoices(doc), 'doc-choices-'],
    ['aliases', doc.aliases ?? [], 'parameter-documented-aliases-differ'],
  ] as const;
  for (const [key, items, code] of lists) {
    yield [`${key} extended`, code, { ...doc, [key]: [...items, 'extra'] }];
    for (const [index, item] of items.entries()) {
      yield [`${key} ${index} changed`, code, { ...doc, [key]: items.with(index, other(item)) }];
      yield [`${key} ${index} removed`, code, { ...doc, [key]: items.toSpliced(index, 1) }];
    }
  }
  for (const [what, code, suboptions] of mutants(doc.suboptions ?? {})) yield [what, code, { ...doc, suboptions }];
}

function* mutants(docs: OptionDocs): Iterable<Mutant<OptionDocs>> {
  for (const [name, doc] of Object.entries(docs)) {
    const { [name]: _, ...rest } = docs;
    yield [`${name} removed`, 'undocumented-parameter|missing-suboption-docs', rest];
    for (const [what, code, mutated] of optionMutants(doc))
      yield [`${name}: ${what}`, code, { ...docs, [name]: mutated }];
  }
}

describe('a mistake planted in the docs of a shipped module', () => {
  const library = new DocLibrary();

  for (const entry of createRegistry().entries) {
    it(`is always caught in ${entry.name}`, async () => {
      const { spec } = await entry.load();
      const { options = {} } = await library.merged(entry.docFile);
      expect([...compareOptions(spec, options)]).to.deep.equal([]);
      const all = [...mutants(options)];
      expect(all.length).to.be.at.least(6 * Object.keys(spec).length);
      const survivors = all.filter(
        ([, expected, mutated]) => ![...compareOptions(spec, mutated)].some(({ code }) => code.match(expected)),
      );
      expect(survivors.map(([what]) => what)).to.deep.equal([]);
    });
  }
});
