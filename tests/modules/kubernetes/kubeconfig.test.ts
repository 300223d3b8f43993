import { chmodSync, existsSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { load } from 'js-yaml';
import { tempFolder } from '../../support/folders.ts';
import { playTasks } from '../../support/play.ts';

describe('the kubeconfig module', () => {
  const existing = `# Mine
apiVersion: v1
kind: Config
clusters:
- {name: one, cluster: {server: "https://one.example.test", proxy-url: "http://proxy.example.test"}}
users:
- {name: me, user: {token: stored-token-value}}
contexts: null
`;
  const run = (cwd, edits, options = {}) =>
    playTasks(
      edits.map((edit) => ({ kubeconfig: { path: 'config', ...edit }, ignore_errors: true })),
      { cwd, ...options },
    );
  const read = (cwd, name = 'config'): any => load(readFileSync(join(cwd, name), 'utf8'));
  const server = 'https://new.example.test';

  for (const [behavior, expected] of Object.entries({
    merge: [{ server, 'proxy-url': 'http://proxy.example.test' }],
    replace: [{ server }],
    keep: [{ server: 'https://one.example.test', 'proxy-url': 'http://proxy.example.test' }],
    remove: [],
  })) {
    it(`treats an entry by the behavior ${behavior}, once`, async () => {
      const cwd = tempFolder({ config: existing });
      const edit = { clusters: [{ name: 'one', cluster: { server }, behavior }] };
      const { tasks } = await run(cwd, [edit, edit]);
      expect(tasks.map(({ status }) => status)).to.deep.equal([behavior === 'keep' ? 'ok' : 'changed', 'ok']);
      expect(read(cwd).clusters.map(({ cluster }) => cluster)).to.deep.equal(expected);
    });
  }

  it('writes a private dest, leaves the source, and shows no credential', async () => {
    const cwd = tempFolder({ config: existing });
    const edit = {
      dest: 'new/config',
      users: [{ name: 'me', user: { token: 'given-token-value' } }],
      contexts: [{ name: 'y', context: { user: 'me' } }],
      current_context: 'y',
    };
    const preview = await run(cwd, [edit, { ...edit, dest: null }], { check: true, diff: true, verbosity: 3 });
    expect(preview.text).to.include('current-context').and.not.to.include('token-value');
    expect(existsSync(join(cwd, 'new'))).to.equal(false);
    const { tasks } = await run(cwd, [edit, edit]);
    expect(tasks.map(({ status }) => status)).to.deep.equal(['changed', 'ok']);
    expect(tasks[0]?.result.kubeconfig).to.deep.equal(read(cwd, 'new/config'));
    expect(statSync(join(cwd, 'new/config')).mode & 0o777).to.equal(0o600);
    expect(readFileSync(join(cwd, 'config'), 'utf8')).to.equal(existing);
  });

  it('keeps a link and a mode', async () => {
    const cwd = tempFolder({ real: existing });
    chmodSync(join(cwd, 'real'), 0o640);
    symlinkSync('real', join(cwd, 'config'));
    await run(cwd, [{ preferences: { colors: true } }]);
    expect([lstatSync(join(cwd, 'config')).isSymbolicLink(), statSync(join(cwd, 'real')).mode & 0o777]).to.deep.equal([
      true,
      0o640,
    ]);
    expect(read(cwd, 'real').preferences).to.deep.equal({ colors: true });
  });

  it('refuses bad input, and loses nothing', async () => {
    const cwd = tempFolder({ config: existing, other: 'clusters: text\n' });
    const { tasks } = await run(cwd, [
      { clusters: [{ cluster: { server } }] },
      { clusters: [{ name: 'one', behavior: 'delete' }] },
      { clusters: [{ name: 'one', server }] },
      { path: 'other' },
    ]);
    const expected = ['needs a name', 'must be one of', 'not server', 'is not a kubeconfig'];
    for (const [index, text] of expected.entries()) expect(tasks[index]?.result.msg).to.include(text);
    expect(readFileSync(join(cwd, 'config'), 'utf8')).to.equal(existing);
  });
});
