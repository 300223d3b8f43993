import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { readText } from '../../module_utils/files.ts';
import { tempFolder } from '../support/folders.ts';
import { playTasks } from '../support/play.ts';

describe('reading a whole file', () => {
  it('stops at the limit on a device, which has no size', () => {
    expect(() => readText('/dev/zero')).to.throw('/dev/zero is larger than the limit of 64 MiB');
  });

  it('refuses more lines, or more JSON values, than memory should hold', async () => {
    const files = { lines: `${'\n'.repeat(2_000_001)}end`, json: `[${'1,'.repeat(5_000_000)}1]` };
    const shown = [
      "lookup('ini', 'a', file='lines')",
      "lookup('csvfile', 'a', file='lines')",
      "lookup('file', 'json') | from_json",
    ];
    const tasks = [
      { lineinfile: { path: 'lines', line: 'x' } },
      { blockinfile: { path: 'lines', block: 'x' } },
      ...shown.map((expression) => ({ debug: { msg: `{{ ${expression} }}` } })),
    ];
    const run = await playTasks(
      tasks.map((task) => ({ ...task, ignore_errors: true })),
      { files },
    );
    expect(run.tasks.map(({ result }) => /limit of [\d,]+ (\w+)/.exec(result.msg)?.[1])).to.deep.equal([
      ...Array(4).fill('lines'),
      'commas',
    ]);
  });

  it('names the limit in each module that needs the whole text', async () => {
    const path = join(tempFolder({ huge: '' }), 'huge');
    truncateSync(path, 65 * 2 ** 20);
    const tasks = [
      { slurp: { path } },
      { lineinfile: { path, line: 'x' } },
      { wait_for: { path, search_regex: 'x', timeout: 1 } },
    ];
    const run = await playTasks(tasks.map((task) => ({ ...task, ignore_errors: true })));
    expect(run.tasks.map(({ result }) => /limit of 64 MiB/.test(result.msg))).to.deep.equal([true, true, true]);
  });
});
