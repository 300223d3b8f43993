/** `npm run record [WORD...]` records real Ansible's results again, for all or for the titles that hold a word. */
import { listPlaybooks } from './compare.ts';
import { isRecorded, recordExpressions, recordPlaybook } from './recordings.ts';
import { CORES } from './run.ts';

const words = process.argv.slice(2);
const jobs = [
  ...listPlaybooks()
    .filter(isRecorded)
    .map((playbook) => ({ title: playbook.title, record: () => recordPlaybook(playbook) })),
  ...CORES.map((core) => ({ title: `expressions (${core})`, record: () => recordExpressions(core) })),
].filter(({ title }) => words.length === 0 || words.some((word) => title.includes(word)));

if (jobs.length === 0) throw new Error(`No recorded playbook matches ${words.join(' or ')}`);
for (const { title, record } of jobs) {
  await record();
  console.log(`Recorded ${title}`);
}
