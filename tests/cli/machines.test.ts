import { join } from 'node:path';
import { expect } from 'chai';
import { runbook } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';
import { needLinux } from '../support/skips.ts';

const PLAY = '[{hosts: localhost, gather_facts: false, tasks: [{debug: {msg: "{{ last | default(0) }}"}}]}]';

async function play(files: Record<string, string>, flags: string[] = [], env = {}) {
  const cwd = tempFolder({ 'play.yaml': PLAY, ...files });
  const { code, stdout, stderr } = await runbook(['play', 'play.yaml', ...flags], { cwd, env });
  return { code, text: stdout + stderr };
}

describe('the command', () => {
  for (const [version, fits] of Object.entries({
    '18.20.8': false,
    '20.18.3': false,
    '22.11.0': false,
    '24.0.0': true,
  })) {
    it(`${fits ? 'takes' : 'refuses'} Node ${version}`, async () => {
      const folder = tempFolder({
        'as.cjs': `Object.defineProperty(process.versions, 'node', { value: '${version}' });`,
      });
      const { code, text } = await play({}, [], { NODE_OPTIONS: `--require ${join(folder, 'as.cjs')}` });
      expect([code, text.includes(`or later, and this is Node ${version}`)]).to.deep.equal(
        fits ? [0, false] : [1, true],
      );
    });
  }

  for (const flag of ['--state', '--junit']) {
    it(`fails when ${flag} is under /proc`, async () => {
      needLinux();
      const { code, text } = await play({}, [flag, '/proc/absent/folder/file']);
      expect(code).to.equal(1);
      expect(text).to.match(/Could not .*\/proc\/absent/);
    });
  }

  it('refuses an ansible.cfg past its limit', async () => {
    const { text } = await play({ 'ansible.cfg': '\n'.repeat(2 ** 20 + 1) });
    expect(text).to.include('ansible.cfg is larger than the limit of 1 MiB');
  });

  it('refuses a template with too many tags', async () => {
    const { text } = await play({ 'huge.j2': '{{a}}'.repeat(200_000) }, [
      '-e',
      `{"last": "{{ lookup('template', 'huge.j2') }}"}`,
    ]);
    expect(text).to.include('limit of 500,000 tags');
  });

  it('reads an INI inventory with very many variables', async () => {
    const lines = Array.from({ length: 30_000 }, (_, index) => `name${index}=1\n`).join('');
    const { text } = await play({ hosts: `localhost ansible_connection=local\n[all:vars]\n${lines}last=the-end` }, [
      '-i',
      'hosts',
    ]);
    expect(text).to.include('the-end');
  });
});
