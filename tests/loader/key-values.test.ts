import { expect } from 'chai';
import fc from 'fast-check';
import { parseExtraVars } from '../../loader/extra-vars.ts';
import { parseKeyValues } from '../../loader/key-values.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import { tempFolder } from '../support/folders.ts';

describe('one-line arguments', () => {
  it('keeps quoted text and Jinja together', () => {
    const { options } = parseKeyValues(`a=1 b="x y" c={{ d | default('e f') }} g='h=i' j= k="l\\nm"`);
    expect(options).to.eql({ a: '1', b: 'x y', c: "{{ d | default('e f') }}", g: 'h=i', j: '', k: 'l\nm' });
  });

  it('leaves a command as it was typed, less its options', () => {
    expect(parseKeyValues('A=1  make "x chdir=y" chdir=/tmp\n  all\n', ['chdir'])).to.eql({
      options: { chdir: '/tmp' },
      rest: 'A=1  make "x chdir=y" all\n',
    });
  });

  it('joins lines at a lone backslash', () => {
    expect(parseKeyValues('kubectl get \\\n  pods', []).rest).to.equal('kubectl get  pods');
  });

  it('names the quote or bracket that is not closed', () => {
    expect(() => parseKeyValues('a="b')).to.throw(RunbookError, 'closing "');
    expect(() => parseKeyValues('a={{ b')).to.throw(RunbookError, 'closing }}');
  });

  it('treats __proto__ as any other key', () => {
    expect(Object.keys(parseKeyValues('__proto__=x').options)).to.eql(['__proto__']);
  });

  it('gives a result or its own error for any text', () => {
    const piece = fc.constantFrom('a', '=', ' ', '\n', '"', "'", '\\', '{{', '}}', '{%', '%}', '{#', '#}', '\\x4', 'é');
    fc.assert(
      fc.property(fc.string({ unit: piece, maxLength: 30 }), (text) => {
        try {
          expect(parseKeyValues(text).rest.length).to.be.at.most(text.length);
        } catch (error) {
          expect(error).to.be.instanceOf(RunbookError);
        }
      }),
      { seed: 1, numRuns: 3000 },
    );
  });

  it('reads back whatever is quoted', () => {
    const value = fc.stringMatching(/^[a-z =,{}%#']{0,12}$/);
    fc.assert(
      fc.property(value, value, (a, b) => void expect(parseKeyValues(`a="${a}" b="${b}"`).options).to.eql({ a, b })),
      { seed: 2, numRuns: 500 },
    );
  });
});

describe('-e', () => {
  it('takes pairs, JSON and files, and the last one wins', () => {
    const cwd = tempFolder({ 'my vars.yml': '\ufeffc: 3\r\nd: 4' });
    expect(parseExtraVars(['a=1 b=2', '{"b": [true]}', '@my vars.yml', 'd=x'], { cwd })).to.eql({
      a: '1',
      b: [true],
      c: 3,
      d: 'x',
    });
  });

  it('refuses text that it would otherwise drop', () => {
    for (const text of ['vars.yml', 'title=two words', '[1]']) {
      expect(() => parseExtraVars([text], { cwd: '/' })).to.throw(RunbookError, '-e takes');
    }
  });
});
