import { expect } from 'chai';
import { compileRegex } from '../../module_utils/python/regex.ts';
import { worstCaseSteps } from '../../module_utils/python/regex-cost.ts';
import { translateRegex } from '../../module_utils/python/regex-syntax.ts';
import { playTasks } from '../support/play.ts';

const TEXT = `${'a'.repeat(40)}!`;
const RUNAWAY = '(a+)+$';

describe('a regular expression that backtracks without end', () => {
  const tasks = {
    test: { debug: { msg: `{{ '${TEXT}' is match('${RUNAWAY}') }}` } },
    filter: { debug: { msg: `{{ ['${TEXT}'] | map('regex_replace', '${RUNAWAY}', '') }}` } },
    when: { debug: {}, when: `'${TEXT}' is search('${RUNAWAY}')` },
    replace: { replace: { path: 'a.txt', regexp: RUNAWAY } },
    lineinfile: { lineinfile: { path: 'a.txt', regexp: RUNAWAY, line: 'b' } },
    blockinfile: { blockinfile: { path: 'a.txt', insertafter: RUNAWAY, block: 'b' } },
    find: { find: { paths: '.', patterns: 'a.txt', contains: RUNAWAY } },
    wait_for: { wait_for: { path: 'a.txt', search_regex: RUNAWAY } },
  };
  const files = { 'a.txt': `${TEXT}\n` };

  it("ends at the task's timeout", async () => {
    const runs = await Promise.all(Object.values(tasks).map((task) => playTasks([{ ...task, timeout: 1 }], { files })));
    for (const run of runs) expect(run.tasks[0].result.timedout, run.text).to.deep.equal({ period: 1 });
  });

  it('ends on a signal', async () => {
    for (const task of [tasks.test, tasks.replace]) {
      const stop = new AbortController();
      const onEvent = ({ type }) => type === 'task_start' && setTimeout(() => stop.abort(), 200);
      const run = await playTasks([task, { debug: {} }], { files, signal: stop.signal, onEvent });
      expect(run.code).not.to.equal(0);
      expect(run.stats.ok).to.equal(0);
    }
  });
});

describe('a slow regular expression', () => {
  it('gives its answer from a thread', async () => {
    const found = compileRegex('(a+)+$|(?P<last>b)').findAll(`${'a'.repeat(26)}!b`);
    expect(found).to.be.instanceOf(Promise);
    expect((await found).map((match) => [match.start, match.group('last')])).to.deep.equal([[27, 'b']]);
  });

  it('is told from an ordinary one by its form', () => {
    const steps = (pattern) => worstCaseSteps(translateRegex(pattern, '', true).source)(60);
    for (const pattern of ['^v?(\\d+)\\.(\\d+)', '^(\\d+\\.)+\\d+$', '(/[^/]+)*', '\\b(a|b)\\s*=.*', '[(+*]+'])
      expect(steps(pattern), pattern).to.be.below(1e7);
    for (const pattern of ['(a+)+', '(a|a)*', '(.*a)*', '(a?){40}', '(a+a)+', '(.*,){12}', '.*'.repeat(9), '(a\\w*)+'])
      expect(steps(pattern), pattern).to.be.above(1e9);
  });
});
