import { expect } from 'chai';
import fc from 'fast-check';
import { RunbookError } from '../../module_utils/errors.ts';
import { convert, typeNames } from '../../module_utils/spec/convert.ts';
import { joinSpecs } from '../../module_utils/spec/types.ts';
import { argumentProblems, validateArguments } from '../../module_utils/spec/validate.ts';
import { Float } from '../../module_utils/values.ts';

const sample = {
  name: 'sample',
  spec: {
    name: { required: true, aliases: ['id'] },
    state: { choices: ['present', 'absent'], default: 'present' },
    answer: { choices: ['yes', 'no'] },
    token: { noLog: true, env: ['SAMPLE_TOKEN'] },
    user: {},
    src: { type: 'path' },
    force: { type: 'bool' },
    ports: {
      type: 'list',
      elements: 'dict',
      options: { number: { type: 'int', required: true }, protocol: { default: 'TCP' } },
    },
  },
  mutuallyExclusive: [['src', 'ports']],
  requiredIf: [['state', 'absent', ['force', 'src'], true]],
  requiredBy: { user: ['token'] },
} as const;

describe('argument specs', () => {
  it('coerces as Ansible does', () => {
    for (const [type, given, expected] of [
      ['str', true, 'True'],
      ['str', new Float(1), '1.0'],
      ['bool', ' Yes', true],
      ['bool', 0, false],
      ['int', '42.0', 42],
      ['float', '1e3', 1000],
      ['list', 'a,b', ['a', 'b']],
      ['list', 3, ['3']],
      ['dict', 'a=1, b="x y"', { a: '1', b: 'x y' }],
      ['dict', "{'a': None, 'b': True}", { a: null, b: true }],
      ['json', { a: [1, 2] }, '{"a": [1, 2]}'],
      ['bytes', '2KB', 2048],
      ['path', '~/$DIR/$UNSET', '/h/d/$UNSET'],
    ] as any) {
      expect(convert(type, given, { HOME: '/h', DIR: 'd' }), type).to.eql(expected);
    }
  });

  it('resolves aliases, defaults, sub-options and the environment, and reports secrets', () => {
    const secrets: string[] = [];
    const args = { id: 7, user: null, answer: false, ports: [{ number: '80' }] };
    expect(
      validateArguments(sample, args, { env: { SAMPLE_TOKEN: 's3' }, secret: (text) => secrets.push(text) }),
    ).to.eql({
      name: '7',
      state: 'present',
      answer: 'no',
      token: 's3',
      ports: [{ number: 80, protocol: 'TCP' }],
    });
    expect(secrets).to.eql(['s3']);
  });

  it("fails with Ansible's phrases", () => {
    for (const [args, message] of [
      [{ name: null }, 'missing required arguments: name'],
      [{ stat: 1 }, "Unsupported parameters for (sample) module: stat. Did you mean 'state'?"],
      [{ state: 'gone' }, 'value of state must be one of: present, absent, got: gone'],
      [{ force: 'maybe' }, "argument 'force' is of type str and we were unable to convert to bool"],
      [{ src: 'a', ports: [] }, 'parameters are mutually exclusive: src|ports'],
      [{ state: 'absent' }, 'state is absent but any of the following are missing: force, src'],
      [{ user: 'u' }, "missing parameter(s) required by 'user': token"],
      [{ ports: [{}] }, 'missing required arguments: number found in ports'],
    ] as any) {
      expect(() => validateArguments(sample, { name: 'n', ...args })).to.throw(message);
    }
    const paired = { name: 'm', spec: { a: {}, b: {} }, requiredTogether: [['a', 'b']], requiredOneOf: [['a', 'b']] };
    expect(() => validateArguments(paired, { a: 1 })).to.throw('parameters are required together: a, b');
    expect(() => validateArguments(paired, {})).to.throw('one of the following is required: a, b');
  });

  it('lists all problems with their paths, and leaves unknown values alone', () => {
    const args = { name: '?', state: '?', force: 3, ports: ['?', { number: '?' }, { number: 'x' }] };
    const problems = argumentProblems(sample, args, { isUnknown: (value) => value === '?' });
    expect(problems.map(({ path }) => path)).to.eql([['force'], ['ports', 2, 'number']]);
  });

  it('refuses an option in two spec pieces', () => {
    expect(() => joinSpecs({ a: {} }, { a: {} })).to.throw("'a'");
  });

  it('converts any value to one that converts to itself, or refuses it', () => {
    fc.assert(
      fc.property(fc.constantFrom(...typeNames), fc.jsonValue({ maxDepth: 2 }), (type, value) => {
        let once: any;
        try {
          once = convert(type, JSON.parse(JSON.stringify(value)), { HOME: '/h' });
        } catch (error) {
          return error instanceof RunbookError;
        }
        expect(convert(type, once, { HOME: '/h' })).to.eql(once);
        return true;
      }),
      { seed: 1, numRuns: 2000 },
    );
  });

  it("refuses template on k8s's sibling modules in the collection's words, before anything else", () => {
    expect(() => validateArguments({ ...sample, name: 'k8s_service' } as any, { template: 'x.j2' })).to.throw(
      /^'template' is only a supported parameter for the 'k8s' module\.$/,
    );
  });
});
