import { expect } from 'chai';
import { SANITY_CODES, type SanityCode } from '../../sanity/finding.ts';
import { PLANTED } from './python-modules.ts';
import { codesOf, type Fixture } from './support.ts';

const str = { type: 'str' };
const int = { type: 'int' };
const one = (spec: object, doc: object = spec): Fixture => ({ spec: { a: spec }, options: { a: doc } });
const named = (name: string, spec: object = str): Fixture => ({ spec: { [name]: spec }, options: { [name]: spec } });
const rule = (rules: string): Fixture => ({
  spec: { a: int, b: str },
  options: { a: int, b: str },
  rules: `${rules},`,
});
const returning = (returns: object): Fixture => ({ docs: { returns } });
const value = { description: 'x', returned: 'success', type: 'str' };
const ignoring = (text: string): Fixture => ({ files: { 'tests/sanity/ignore.txt': text } });

/** Each raises its code and no other, unless others are listed after it. */
const fixtures: Partial<Record<SanityCode, Fixture | [Fixture, ...SanityCode[]]>> = {
  'attributes-check-mode': { docs: { attributes: { check_mode: { support: 'none' } } } },
  'attributes-check-mode-details': { docs: { attributes: { check_mode: { support: 'N/A' } } } },
  'bad-return-value-key': returning({ items: value }),
  'doc-choices-do-not-match-spec': one({ ...str, choices: ['x', 'y'] }, { ...str, choices: ['x'] }),
  'doc-choices-incompatible-type': one({ ...int, choices: [1] }, { ...int, choices: ['one'] }),
  'doc-default-does-not-match-spec': one({ ...int, default: 1 }, { ...int, default: 2 }),
  'doc-default-incompatible-type': one({ ...int, default: 1 }, { ...int, default: 'one' }),
  'doc-elements-mismatch': one({ type: 'list', elements: 'str' }, { type: 'list' }),
  'doc-missing-type': one({}),
  'doc-required-mismatch': one({ ...str, required: true }, str),
  'doc-type-does-not-match-spec': one({ type: 'manifests' }, str),
  'documentation-error': { files: { 'modules/thing.yml': new Uint8Array([0xff, 0xfe, 0x61]) } },
  'documentation-syntax-error': { files: { 'modules/thing.yml': 'module: [\n' } },
  'implied-parameter-type-mismatch': one({}, int),
  'import-error': { spec: '{ a: missing }' },
  'incompatible-choices': [one({ ...int, choices: ['one'] }), 'doc-choices-incompatible-type'],
  'incompatible-default-type': one({ ...int, default: 'one' }, int),
  'invalid-ansiblemodule-schema': one({ ...str, no_log: true }, str),
  'invalid-argument-name': named('message'),
  'invalid-argument-spec': { spec: { a: 'str' } },
  'invalid-documentation': { docs: { author: undefined } },
  'invalid-documentation-markup': { docs: { description: 'See O(nothing).' } },
  'invalid-documentation-options': { docs: { options: null } },
  'invalid-examples': { docs: { examples: '- thing: [\n' } },
  'invalid-ignore': ignoring('modules/thing.ts\n'),
  'missing-doc-fragment': { docs: { extends_documentation_fragment: ['nowhere'] } },
  'missing-documentation': { files: { 'modules/thing.yml': undefined } },
  'missing-examples': { docs: { examples: undefined } },
  'missing-return': { docs: { returns: undefined } },
  'missing-suboption-docs': one({ type: 'dict', options: { b: str } }, { type: 'dict' }),
  'mutually_exclusive-collision': rule("mutuallyExclusive: [['a', 'a']]"),
  'mutually_exclusive-type': rule("mutuallyExclusive: [['a', 1]]"),
  'mutually_exclusive-unknown': rule("mutuallyExclusive: [['a', 'c']]"),
  'no-default-for-required-parameter': one({ ...str, required: true, default: 'x' }),
  'no-log-needed': named('password'),
  'no-modules': { files: { 'modules/thing.ts': undefined } },
  'nonexistent-parameter-documented': { options: { a: str } },
  'option-equal-up-to-casing': { spec: { a: str, A: str }, options: { a: str, A: str } },
  'parameter-alias-repeated': one({ ...str, aliases: ['b', 'b'] }),
  'parameter-alias-self': one({ ...str, aliases: ['a'] }),
  'parameter-documented-aliases-differ': [one({ ...str, aliases: ['b'] }, str), 'undocumented-parameter'],
  'parameter-documented-multiple-times': { spec: { a: { ...str, aliases: ['b'] } }, options: { a: str, b: str } },
  'parameter-invalid': named('a-b'),
  'parameter-invalid-elements': one({ ...str, elements: 'str' }),
  'parameter-list-no-elements': one({ type: 'list' }),
  'parameter-state-invalid-choice': named('state', { ...str, choices: ['present', 'list'] }),
  'parameter-type-not-in-doc': one({ type: 'manifests' }, {}),
  'required_by-collision': rule("requiredBy: { a: ['a'] }"),
  'required_by-unknown': rule("requiredBy: { a: ['c'] }"),
  'required_if-is_one_of-type': rule("requiredIf: [['a', 1, ['b'], 'yes']]"),
  'required_if-key-in-requirements': rule("requiredIf: [['a', 1, ['a']]]"),
  'required_if-requirements-collision': rule("requiredIf: [['a', 1, ['b', 'b']]]"),
  'required_if-requirements-type': rule("requiredIf: [['a', 1, 'b']]"),
  'required_if-requirements-unknown': rule("requiredIf: [['a', 1, ['c']]]"),
  'required_if-unknown-key': rule("requiredIf: [['c', 1, ['b']]]"),
  'required_if-value-type': rule("requiredIf: [['a', 'one', ['b']]]"),
  'required_one_of-collision': rule("requiredOneOf: [['a', 'a']]"),
  'required_one_of-type': rule("requiredOneOf: [['a', null]]"),
  'required_one_of-unknown': rule("requiredOneOf: [['a', 'c']]"),
  'required_together-collision': rule("requiredTogether: [['b', 'b']]"),
  'required_together-type': rule("requiredTogether: [['a', ['b']]]"),
  'required_together-unknown': rule("requiredTogether: [['a', 'c']]"),
  'return-syntax-error': returning({ a: { ...value, type: 'complex' } }),
  'stale-ignore': ignoring('modules/thing.ts no-log-needed\n'),
  'undocumented-parameter': { spec: { a: str } },
};

describe('each sanity code', () => {
  it('is absent from a sound module', async () => {
    expect(await codesOf(rule("requiredIf: [['a', 1, ['b'], true]], requiredBy: { a: ['b'] }"))).to.deep.equal([]);
  });

  it('has a fixture here, or one in Python', () => {
    const withoutFixture = SANITY_CODES.filter((code) => !(code in fixtures || code in PLANTED));
    expect(withoutFixture).to.eql([]);
  });

  for (const code of SANITY_CODES.filter((each) => each in fixtures)) {
    it(`${code} is raised by its fixture`, async () => {
      const entry = fixtures[code];
      const [fixture, ...others] = Array.isArray(entry) ? entry : [entry];
      expect(await codesOf(fixture)).to.have.members([code, ...others]);
    });
  }
});
