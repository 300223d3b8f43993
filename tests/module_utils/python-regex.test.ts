import { expect } from 'chai';
import { RunbookError } from '../../module_utils/errors.ts';
import { compileRegex } from '../../module_utils/python/regex.ts';

describe("Python's regular expressions", () => {
  const matches = [
    ['a$', 'a\n', 'a'],
    ['a\\Z', 'a\n', undefined],
    ['.+', 'a\rb\nc', 'a\rb'],
    ['(?s).+', 'a\nb', 'a\nb'],
    ['(?m)^b$', 'a\nb\nc', 'b'],
    ['(?x) a \\  b  # note', 'a b', 'a b'],
    ['(?i:a[b-c])d', 'ABD ACd', 'ACd'],
    ['\\b\\w+\\b', ' café ', 'café'],
    ['[^\\W\\d]+', '1é_2', 'é_'],
    ['(?P<q>["\'])a(?P=q)', `'a" "a"`, '"a"'],
    ['a{,2}{x}', 'aaa{x}', 'aa{x}'],
    ['[]\\-.]+\\:\\_', 'a]-.:_', ']-.:_'],
    ['a++a', 'aaa', undefined],
  ];
  for (const [pattern, text, expected] of matches) {
    it(`reads ${pattern}`, () => expect(compileRegex(pattern).search(text)?.text).to.equal(expected));
  }

  it('replaces by number and by name, and takes $ as text', () => {
    expect(compileRegex('(?P<k>\\w)=(\\d)?').replace('a=1 b= c=3', '$1\\2\\g<k>\\n', 2)).to.deep.equal({
      text: '$11a\n $1b\n c=3',
      count: 2,
    });
  });

  it('refuses what Python refuses', () => {
    for (const pattern of ['(', ')', '[a', '*a', '\\q', '\\2', '[z-a]', 'a\\']) {
      expect(() => compileRegex(pattern), pattern).to.throw(RunbookError, 'Invalid regular expression');
    }
  });
});
