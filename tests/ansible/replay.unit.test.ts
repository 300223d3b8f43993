import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { assert, expect } from 'chai';
import { listPlaybooks } from './compare.ts';
import { differencesFrom } from './expressions.ts';
import { isRecorded, recordedExpressions, recordedRun, recordingFile, replay, staleParts } from './recordings.ts';
import { CORES } from './run.ts';

const playbooks = listPlaybooks().filter(isRecorded);

describe('the results that were recorded from Ansible', () => {
  for (const playbook of playbooks) {
    it(playbook.title, async () => {
      const problems = await replay(playbook);
      assert(problems.length === 0, `\n${problems.join('\n')}\nIf you changed the playbook, run \`npm run record\`.`);
    });
  }

  for (const core of CORES) {
    it(`random expressions (${core})`, async () => {
      const differences = await differencesFrom(recordedExpressions(core), core);
      assert(differences.length === 0, `\n${differences.join('\n')}`);
    });
  }

  it('each belong to a playbook', () => {
    const folder = join(import.meta.dirname, 'recordings');
    const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.jsonl'));
    const expected = [
      ...CORES.map((core) => recordingFile('expressions', core)),
      ...playbooks.map(({ name, core }) => recordingFile(name, core)),
    ];
    expect(files.map((name) => join(folder, name))).to.have.members(expected);
  });

  it('are stale once Ansible gives another result, recap or exit code', () => {
    const playbook = playbooks.find(({ area }) => area === 'language')!;
    const run = recordedRun(playbook);
    expect(staleParts(playbook, run)).to.deep.equal([]);
    const records = run.records.map((record) => ({ ...record, result: { ...record.result, added: 1 } }));
    for (const change of [{ records }, { recap: {} }, { code: 99 }])
      expect(staleParts(playbook, { ...run, ...change })[0]).to.contain('stale');
  });
});
