import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { expandGlob, matchesGlob } from '../../module_utils/builtin/glob.ts';
import { resolveMode } from '../../module_utils/builtin/modes.ts';
import { tempFolder } from '../support/folders.ts';

describe('a file mode', () => {
  it('in symbolic form gives what chmod gives', () => {
    const letters = (from: string) => fc.subarray(from.split('')).map((chosen) => chosen.join(''));
    const clause = fc
      .tuple(
        fc.oneof(letters('ugo'), fc.constant('a')),
        fc.constantFrom('+', '-', '='),
        fc.oneof(letters('rwxXs'), fc.constantFrom('u', 'g', 'o')),
      )
      .map((parts) => parts.join(''));
    const mode = fc.array(clause, { minLength: 1, maxLength: 3 }).map((clauses) => clauses.join(','));
    const cases = fc.sample(fc.tuple(fc.integer({ min: 0, max: 0o777 }), mode), { seed: 1, numRuns: 150 });
    const cwd = tempFolder();
    const script = cases.map(
      ([start, text], name) => `:>${name}; chmod ${start.toString(8)} ${name}; chmod -- ${text} ${name}`,
    );
    execFileSync('sh', ['-c', `${script.join('\n')}; :`], { cwd, stdio: 'ignore' });
    for (const [name, [start, text]] of cases.entries()) {
      expect(resolveMode(text, start, false), `${text} on ${start.toString(8)}`).to.equal(
        statSync(join(cwd, `${name}`)).mode & 0o7777,
      );
    }
  });

  it('is octal as text, and the bits themselves as a number', () => {
    expect(['644', '0644', '0o644', 0o644].map((mode) => resolveMode(mode, 0, false))).to.deep.equal(
      Array(4).fill(0o644),
    );
    expect(() => resolveMode('0999', 0, false)).to.throw('octal or symbolic');
    expect(() => resolveMode('777777', 0, false)).to.throw('only permission info');
  });
});

describe('a wildcard pattern', () => {
  it('treats everything but its own signs as text', () => {
    const matching = [
      ['a.b', '*.?'],
      ['é (1)+', 'é (?)+'],
      ['b', '[a-c]'],
      ['d', '[!a-c]'],
      [']', '[]]'],
      ['[', '['],
      ['^', '[^a]'],
    ];
    for (const [name, pattern] of matching) expect(matchesGlob(name, pattern), pattern).to.equal(true);
    for (const [name, pattern] of [
      ['ab', 'a.'],
      ['b', '[^a]'],
      ['b', '[c-a]'],
    ])
      expect(matchesGlob(name, pattern), pattern).to.equal(false);
  });

  it('never fails to compile', () => {
    const pattern = fc.string({ unit: fc.constantFrom(...'[]!^-\\*?az/.('.split('')), maxLength: 8 });
    fc.assert(
      fc.property(pattern, (text) => typeof matchesGlob('a', text) === 'boolean'),
      { seed: 1, numRuns: 5000 },
    );
  });

  it('expands level by level, past hidden names', () => {
    const folder = tempFolder({ 'a/x.txt': '', 'b/x.txt': '', 'b/y.md': '', '.c/x.txt': '' });
    expect(expandGlob('*/x.*', folder)).to.deep.equal([join(folder, 'a/x.txt'), join(folder, 'b/x.txt')]);
  });
});
