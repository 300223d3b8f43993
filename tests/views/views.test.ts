import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { diffLines } from '../../views/diff.ts';
import { jsonLine } from '../../events/json.ts';
import { JUnitReport } from '../../views/junit.ts';
import { LiveArea } from '../../views/live.ts';
import { createStyle } from '../../views/style.ts';
import { play, playTasks } from '../support/play.ts';

const plain = createStyle(false);

function junitOf({ events, cwd }: { events: any[]; cwd: string }): string {
  const report = new JUnitReport(cwd);
  for (const event of events) report.handle(event);
  return report.xml();
}

describe('the text view', () => {
  it('shows a failed command as readable lines, with the playbook line', async () => {
    const { text } = await playTasks('- name: Build\n  shell: seq 20 >&2; exit 3\n');
    expect(text).to.match(
      /fatal: \[localhost\]: FAILED!\n  .*non-zero return code.*\n  cmd: seq 20 >&2; exit 3\n  rc: 3\n/,
    );
    expect(text).to.contain('  stderr: (the last 15 of 20 lines; -v shows all)\n    6\n');
    expect(text).to.contain('    20\n  Origin: play.yaml:4:7\n  4 | - name: Build\n');
    expect(text).to.not.match(/[{}]|No changes/);
  });

  it('keeps a label on one line, however long its runs of blanks', async () => {
    const { text } = await playTasks([{ debug: {}, loop: ["a \n b\tc{{ ' ' * 2000000 }}d"] }]);
    expect(text).to.match(/\(item=a b c {92}\.\.\.\)/);
  });

  it("gives the place of an error in a Secret's data, but does not quote the line", async () => {
    const manifest = (kind: string) =>
      `stringData:\n{% if true %}\n  dsn: db://u:hunter2@{{ nope }}\n{% endif %}\nkind: ${kind}\n`;
    const textOf = async (kind: string) =>
      (await playTasks([{ template: { src: 'a.j2', dest: 'out' } }], { files: { 'a.j2': manifest(kind) } })).text;
    expect(await textOf('Secret'))
      .to.contain('a.j2:3:')
      .and.not.contain('hunter2');
    expect(await textOf('Other')).to.contain('3 | dsn: db://');
  });

  it('does not quote a credential from the line of an error', async () => {
    const { text } = await playTasks('- uri: {url: "{{ nowhere }}", password: hunter2, user: "{{ me }}"}\n');
    expect(text).to.contain('password: ********, user: "{{ me }}"');
  });

  it('says in a plan which tasks cannot be foreseen', async () => {
    const { text } = await playTasks([{ command: 'date', register: 'now' }, { debug: { msg: '{{ now.stdout }}' } }], {
      plan: true,
      check: true,
    });
    expect(text)
      .to.match(/unknown: \[localhost\]\n  Known only in a real run/)
      .and.not.contain('No changes');
  });

  it('gives a loop one line for each item, and none for the whole', async () => {
    const { text } = await playTasks([
      { fail: { msg: 'bad' }, when: 'item == "b"', loop: ['a', 'b'], ignore_errors: true },
    ]);
    expect(text.match(/^(?:skipping|failed|fatal|\.\.\.).*/gm)).to.deep.equal([
      'skipping: [localhost] => (item=a)',
      'failed: [localhost] (item=b)',
      '...ignoring',
    ]);
  });

  it("shows a file's diff, and names handlers and what triggered them", async () => {
    const tasks = [{ name: 'Write', copy: { dest: 'note', content: 'one\nthree\n' }, notify: 'Reload' }];
    const playbook = [{ hosts: 'localhost', tasks, handlers: [{ name: 'Reload', debug: {} }] }];
    const { text, events } = await play(`${JSON.stringify(playbook)}\n`, { diff: true, files: { note: 'one\ntwo\n' } });
    expect(text).to.contain('@@ -1,2 +1,2 @@\n one\n-two\n+three\nchanged: [localhost]');
    expect(text).to.contain('RUNNING HANDLER [Reload]');
    expect(events.find(({ type }) => type === 'action_start').hook.triggered_by).to.deep.equal(['Write']);
  });
});

describe('terminal escapes in data', () => {
  it('reach no view', async () => {
    const evil = '\u001b]0;title\u0007\u001b[2J\r\u009b1A\u0000';
    const tasks = [
      { name: '{{ evil }}', debug: { msg: '{{ evil }}\n{{ evil }}' }, loop: ['{{ evil }}'] },
      { copy: { dest: 'out', content: '{{ evil[:-1] }}' } },
      { command: 'cat out' },
      { fail: { msg: '{{ evil }}' } },
    ];
    const run = await playTasks(tasks, { extraVars: { evil }, diff: true, verbosity: 1 });
    expect(run.text).to.contain('\\x1b[2J');
    for (const output of [run.text, junitOf(run), run.events.map(jsonLine).join('')])
      expect(output).to.not.match(/[^\P{Cc}\n]/u);
  });
});

describe('a diff of objects', () => {
  const object = (version: string, image: string) => ({
    metadata: { name: 'web', resourceVersion: version, annotations: { 'deployment.kubernetes.io/revision': version } },
    spec: { image },
    status: { seen: version },
  });

  it('is unified YAML without bookkeeping', () => {
    expect(diffLines({ before: object('1', 'a'), after: object('2', 'b') }, plain, 'web')).to.deep.equal([
      '--- before: web',
      '+++ after: web',
      '@@ -1,4 +1,4 @@',
      ' metadata:',
      '   name: web',
      ' spec:',
      '-  image: a',
      '+  image: b',
    ]);
  });

  it('is empty when only bookkeeping differs', () => {
    expect(diffLines({ before: object('1', 'a'), after: object('2', 'a') }, plain)).to.deep.equal([]);
  });
});

describe('JUnit', () => {
  it('fails only the cases that fail the run', async () => {
    const survivable = [
      { name: 'Skipped', debug: {}, when: false },
      { name: 'Ignored', fail: {}, ignore_errors: true },
      { block: [{ name: 'Rescued', fail: {} }], rescue: [{ debug: {} }] },
    ];
    expect(junitOf(await playTasks(survivable))).to.contain('tests="4" failures="0" errors="0" skipped="1"');
    const xml = junitOf(await playTasks([...survivable, { name: 'a & "b"', fail: {} }]));
    expect(xml).to.contain('tests="5" failures="1"').and.contain('name="[localhost] a &amp; &quot;b&quot;"');
  });

  it('gives a playbook that does not load an error case', async () => {
    expect(junitOf(await playTasks([{ no_such_module: {} }]))).to.contain('tests="1" failures="0" errors="1"');
  });
});

describe('the live area', () => {
  it('shows what waits and why within the screen, below other output, and leaves nothing behind', async () => {
    let rows = [''];
    const out = (text: string) => {
      for (const [part, up] of text.replaceAll('\u001b', '§').matchAll(/\r§\[(\d+)A§\[J|§\[\?7[lh]|[^]/g)) {
        if (up) rows = [...rows.slice(0, -1 - Number(up)), ''];
        else if (part === '\n') rows.push('');
        else if (part.length === 1) rows.push(`${rows.pop()}${part}`);
      }
    };
    const live = new LiveArea({ out, error: out, size: () => ({ columns: 60, rows: 12 }) }, plain);
    const handle = (event: object) => live.handle({ task: { id: 1, name: 'Deploy' }, ...event } as any);
    handle({ type: 'task_start' });
    handle({ type: 'task_progress', done: 3, total: 30 });
    for (let index = 0; index < 30; index++) {
      const hook = { resource: { addr: `Deployment/shop/web-${index}` }, action: 'create' };
      handle({ type: 'apply_start', hook });
      handle({ type: 'resource_waiting', hook: { ...hook, reason: `ImagePullBackOff ${'because '.repeat(40)}` } });
    }
    while (rows.length < 4) await sleep(20);
    live.out('kept\n');
    expect(rows.join('\n')).to.match(
      /^kept\n. Deploy \[3 of 30, \ds elapsed\]\n.*web-0: Creating.*\n +ImagePullBackOff[^]*and \d+ more\n$/,
    );
    expect(rows.length).to.be.at.most(12);
    expect(Math.max(...rows.map((row) => row.length))).to.be.below(60);
    handle({ type: 'recap' });
    expect(rows).to.deep.equal(['kept', '']);
  });
});
