/** `npm run record [WORD...]` records real Ansible's results again, for all or for the titles that hold a word. */
import { listPlaybooks } from './compare.ts';
import { isRecorded, recordExpressions, recordPlaybook } from './recordings.ts';
import { ANSIBLE_CORES, type AnsibleCore } from './run.ts';

const words = process.argv.slice(2);
const jobs = [
  ...listPlaybooks()
    .filter(isRecorded)
    .map((playbook) => ({ title: playbook.title, record: (core: AnsibleCore) => recordPlaybook(playbook, core) })),
  { title: 'expressions', record: recordExpressions },
].filter(({ title }) => words.length === 0 || words.some((word) => title.includes(word)));

if (jobs.length === 0) throw new Error(`No recorded playbook matches ${words.join(' or ')}`);
for (const core of Object.keys(ANSIBLE_CORES) as AnsibleCore[]) {
  for (const { title, record } of jobs) {
    await record(core);
    console.log(`Recorded ${title} under ansible-core ${core}`);
  }
}
