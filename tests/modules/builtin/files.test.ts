import { execFileSync } from 'node:child_process';
import { chmodSync, closeSync, lstatSync, openSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { tempFolder } from '../../support/folders.ts';
import { steps } from './steps.ts';

describe('modules that write files', () => {
  const given = { old: 'one\n', 'a.j2': 'n={{ 1 + 1 }}\n', 'tree/x': 'x', 'tree/sub/y': 'y', gone: '' };
  const tasks = [
    { file: { path: '{{ dir }}/new dir/é', state: 'directory', mode: '0700' } },
    { file: { path: '{{ dir }}/gone', state: 'absent' } },
    { file: { path: '{{ dir }}/link', src: 'old', state: 'link' } },
    { copy: { content: 'text', dest: '{{ dir }}/new dir/é/copied' } },
    { copy: { src: '{{ dir }}/tree', dest: '{{ dir }}/new dir' } },
    { template: { src: '{{ dir }}/a.j2', dest: '{{ dir }}/rendered' } },
    { lineinfile: { path: '{{ dir }}/old', line: 'two' } },
    { blockinfile: { path: '{{ dir }}/block', block: 'b', create: true } },
    { replace: { path: '{{ dir }}/old', regexp: 'one', replace: '1' } },
    { fetch: { src: '{{ dir }}/a.j2', dest: '{{ dir }}/fetched' } },
    { get_url: { url: 'file://{{ dir }}/a.j2', dest: '{{ dir }}/downloaded' } },
  ];

  it('change nothing in check mode, and show each change as a diff', async () => {
    const { statuses, results, tree, read } = await steps(tasks, given, { check: true, diff: true });
    expect(statuses).to.deep.equal(tasks.map(() => 'changed'));
    for (const { diff } of results) expect([diff].flat()[0].after).to.not.deep.equal([diff].flat()[0].before);
    expect(tree()).to.have.members([...Object.keys(given), 'tree', 'tree/sub']);
    expect(read('old')).to.equal('one\n');
  });

  it('change nothing the second time, and leave no temporary file', async () => {
    const first = await steps(tasks, given);
    expect(first.statuses).to.deep.equal(tasks.map(() => 'changed'));
    expect([first.read('old'), first.read('rendered'), first.read('new dir/tree/sub/y')]).to.deep.equal([
      '1\ntwo\n',
      'n=2\n',
      'y',
    ]);
    expect(first.read(`fetched/localhost${first.dir}/a.j2`)).to.equal(given['a.j2']);
    expect(first.tree().filter((name) => name.includes('.runbook'))).to.deep.equal([]);
    expect((await steps(tasks, first.dir)).statuses).to.deep.equal(tasks.map(() => 'ok'));
  });

  it('replace a file in one step and keep its mode', async () => {
    const dir = tempFolder({ a: 'old' });
    chmodSync(join(dir, 'a'), 0o640);
    const reader = openSync(join(dir, 'a'), 'r');
    const { read, mode } = await steps([{ copy: { content: 'new', dest: '{{ dir }}/a' } }], dir);
    expect([readFileSync(reader, 'utf8'), read('a'), mode('a')]).to.deep.equal(['old', 'new', '640']);
    closeSync(reader);
  });

  it('lose nothing when validation, the mode or the owner is bad', async () => {
    const bad = [{ validate: 'false %s' }, { mode: 'rw' }, { owner: 'no such user' }, { setype: 'etc_t' }];
    const { statuses, results, read, tree } = await steps(
      bad.map((option) => ({ copy: { content: 'new', dest: '{{ dir }}/a', backup: true, ...option } })),
      { a: 'old' },
    );
    expect(statuses).to.deep.equal(bad.map(() => 'failed'));
    expect(results[3].msg).to.contain('setype');
    expect([read('a'), tree()]).to.deep.equal(['old', ['a']]);
  });

  it('keep binary content exact through b64decode', async () => {
    const content = "{{ '/+7tAIA=' | b64decode }}";
    const tasks = [
      { copy: { content, dest: '{{ dir }}/copied' } },
      { shell: { cmd: 'cat >{{ dir }}/piped', stdin: content, stdin_add_newline: false } },
    ];
    const { dir } = await steps(tasks);
    for (const name of ['copied', 'piped']) expect(readFileSync(join(dir, name), 'base64')).to.equal('/+7tAIA=');
  });

  it('keep every backup made within one second', async () => {
    const { results } = await steps(
      ['2', '3'].map((content) => ({ copy: { content, dest: '{{ dir }}/a', backup: true } })),
      { a: '1' },
    );
    expect(results.map(({ backup_file }) => readFileSync(backup_file, 'utf8'))).to.deep.equal(['1', '2']);
  });

  it('write into a named pipe and do not replace it', async () => {
    const dir = tempFolder();
    execFileSync('mkfifo', [join(dir, 'pipe')]);
    const reader = openSync(join(dir, 'pipe'), 'r+');
    const { statuses } = await steps([{ copy: { content: 'x', dest: '{{ dir }}/pipe' } }], dir);
    closeSync(reader);
    expect([statuses[0], lstatSync(join(dir, 'pipe')).isFIFO()]).to.deep.equal(['changed', true]);
  });

  it("never take an empty path for the playbook's folder", async () => {
    const { statuses } = await steps([
      { file: { path: '', state: 'absent' } },
      { file: { path: '', mode: '0700' } },
      { stat: { path: '{{ playbook_dir }}' }, register: 's', failed_when: 'not s.stat.exists' },
    ]);
    expect(statuses).to.deep.equal(['ok', 'failed', 'ok']);
  });

  it('survive a link that leads back up the tree', async () => {
    const dir = tempFolder({ 'tree/a': 'a' });
    symlinkSync('.', join(dir, 'tree/loop'));
    const { results } = await steps(
      [
        { copy: { src: '{{ dir }}/tree/', dest: '{{ dir }}/out' } },
        { find: { paths: '{{ dir }}/tree', recurse: true, follow: true } },
      ],
      dir,
    );
    expect([readlinkSync(join(dir, 'out/loop')), results[1].matched]).to.deep.equal(['.', 1]);
  });

  it("keep a Secret's values out of a diff", async () => {
    const content = 'apiVersion: v1\nkind: Secret\nstringData:\n  password: hunter2hunter2\n';
    const { run } = await steps(
      [{ copy: { content, dest: '{{ dir }}/secret.yaml' } }],
      {},
      { diff: true, verbosity: 3 },
    );
    expect(run.text).to.contain('password').and.not.contain('hunter2');
  });
});

describe('modules that edit a file', () => {
  const edits = [
    { lineinfile: { path: '{{ dir }}/a', regexp: '^first=1$', line: 'first=é' } },
    { blockinfile: { path: '{{ dir }}/a', block: 'x\ny', marker: '# {mark}', insertafter: '^last$' } },
    { replace: { path: '{{ dir }}/a', regexp: '^last$', replace: 'end' } },
  ];
  const edited = 'first=é\nend\n# BEGIN\nx\ny\n# END\n';

  it('match however it was saved, and keep its byte order mark and line ends', async () => {
    expect((await steps(edits, { a: 'first=1\nlast' })).read('a')).to.equal(edited);
    expect((await steps(edits, { a: '\ufefffirst=1\r\nlast\r\n' })).read('a')).to.equal(
      `\ufeff${edited.replaceAll('\n', '\r\n')}`,
    );
  });

  it('refuse bytes that are not in the stated encoding', async () => {
    const line = { path: '{{ dir }}/a', line: 'è' };
    const { results, dir } = await steps([{ lineinfile: line }, { lineinfile: { ...line, encoding: 'ISO-8859-1' } }], {
      a: Buffer.from('é\n', 'latin1'),
    });
    expect(results[0].msg).to.contain('is not utf-8 text');
    expect(readFileSync(join(dir, 'a'), 'latin1')).to.equal('é\nè\n');
  });

  it('edit what a link points to', async () => {
    const dir = tempFolder({ real: 'first=1\nlast\n' });
    symlinkSync('real', join(dir, 'a'));
    expect([(await steps(edits, dir)).read('real'), readlinkSync(join(dir, 'a'))]).to.deep.equal([edited, 'real']);
  });
});
