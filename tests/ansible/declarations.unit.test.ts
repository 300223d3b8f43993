import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { packageRoot } from '../../module_utils/package-root.ts';
import { settingsOf } from './compare.ts';
import { unexplained } from './differences.ts';

describe('declared differences from Ansible', () => {
  const record = (result: object, status = 'ok', name = 'Read') => [
    { name, module: 'stat', host: 'localhost', isItem: false, status, result },
  ];
  const declared = (...paths: string[]) => ({ differences: [{ task: 'Re*', paths, row: 'Any' }] });

  it('each name a row of docs/compatibility.md', () => {
    const page = readFileSync(join(packageRoot, 'docs/compatibility.md'), 'utf8');
    const rows = [...page.matchAll(/^\|(.+?)(?<!\\)\|/gm)].map(([, cell]) => cell.trim());
    const tests = join(packageRoot, 'tests');
    const named = readdirSync(tests, { recursive: true, encoding: 'utf8' })
      .filter((file) => file.endsWith('.oracle.yml'))
      .flatMap((file) => (settingsOf(join(tests, file)).differences ?? []).map(({ row }) => ({ file, row })));
    expect(named).to.have.length.above(0);
    expect(named.filter(({ row }) => !rows.includes(row))).to.deep.equal([]);
  });

  it('cover only the paths they name', () => {
    const problems = unexplained(
      record({ a: [{ b: 1, c: 1 }] }),
      record({ a: [{ b: 2, c: 2 }] }, 'changed'),
      declared('a.*.b'),
    );
    expect(problems.map((problem) => problem.split('\n')[0])).to.deep.equal([
      '[localhost] Read: status',
      '[localhost] Read: a.0.c',
    ]);
  });

  it('fail once they no longer occur', () => {
    expect(unexplained(record({ a: 1 }), record({ a: 1 }), declared('a'))).to.deep.equal([
      'Declared, but no longer a difference: Re*: a',
    ]);
  });

  it('do not let a varying value go missing', () => {
    const settings = { varies: [{ task: 'Read', paths: ['ip'] }] };
    expect(unexplained(record({ ip: '1' }), record({ ip: '2' }), settings)).to.have.length(0);
    expect(unexplained(record({ ip: '1' }), record({}), settings)).to.have.length(1);
  });

  it('do not hide a task that only one side ran', () => {
    expect(unexplained(record({}), [], {})[0]).to.contain('part ways');
  });
});
