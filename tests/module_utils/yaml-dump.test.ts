import { expect } from 'chai';
import fc from 'fast-check';
import { Float } from '../../module_utils/values.ts';
import { dumpYaml } from '../../module_utils/yaml/dump.ts';
import { parseYaml } from '../../module_utils/yaml/parse.ts';

describe('writing YAML', () => {
  it('quotes text that PyYAML or kubectl would read as something else', () => {
    for (const text of ['yes', 'y', 'N', '1_000', '0o644', '1e3', '089', '=', '22:22', '2020-01-01', '~', '']) {
      expect(dumpYaml(text)).to.equal(`'${text}'\n`);
    }
  });

  it('keeps floats and large integers', () => {
    expect(dumpYaml([new Float(1), 1e-7, 2n ** 64n])).to.equal('- 1.0\n- 1.0e-07\n- 18446744073709551616\n');
  });

  it('writes text of several lines as a block on request', () => {
    expect(dumpYaml({ a: 'x\ny\n' }, { literalBlocks: true })).to.equal('a: |\n  x\n  y\n');
  });

  it('gives text that reads back as the same value', () => {
    const pieces = [
      'a',
      'some words ',
      ' ',
      '\n',
      '\t',
      ':',
      '#',
      '-',
      '?',
      ',',
      '"',
      "'",
      '\\',
      'é',
      '😀',
      '1',
      '.',
      'no',
      '{',
      '*',
      '---',
    ];
    const text = fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((parts) => parts.join(''));
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        text,
        fc.integer(),
        fc.constantFrom(null, true, 1.5),
        fc.array(tie('value'), { maxLength: 3 }),
        fc.dictionary(text, tie('value'), { maxKeys: 3, noNullPrototype: true }),
      ),
    }));
    const options = fc.record({
      indent: fc.constantFrom(2, 4),
      width: fc.constantFrom(20, 80),
      flowStyle: fc.constantFrom(false, null),
      literalBlocks: fc.boolean(),
    });
    fc.assert(
      fc.property(
        value,
        options,
        (data, style) => void expect(parseYaml(dumpYaml({ data }, style))).to.deep.equal({ data }),
      ),
      { seed: 3, numRuns: 500 },
    );
  });
});
