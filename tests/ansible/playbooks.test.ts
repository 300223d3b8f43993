import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { assert } from 'chai';
import { testCluster } from '../support/cluster.ts';
import { toolFolder } from '../support/tools.ts';
import { compareRuns, type ListedPlaybook, listPlaybooks, playBoth } from './compare.ts';
import { isRecorded, staleParts } from './recordings.ts';

const SUITE = 'the same results as Ansible';
const clusterAreas = ['kubernetes', 'helm'];

// Mocha runs one test at a time, so the comparisons start ahead of their tests and must honour --grep themselves.
const { grep = '' } = parseArgs({ strict: false, options: { grep: { type: 'string', short: 'g' } } }).values;
const playbooks = listPlaybooks()
  .filter(({ title }) => new RegExp(String(grep)).test(`${SUITE} ${title}`))
  .toSorted((one, other) => Number(one.settings.alone ?? false) - Number(other.settings.alone ?? false));

describe(SUITE, function () {
  this.timeout(600_000);
  const comparisons = new Map<string, Promise<string[]>>();

  async function compare(playbook: ListedPlaybook) {
    const options = clusterAreas.includes(playbook.area) ? { kubeconfig: (await testCluster()).kubeconfig } : {};
    const { ansible, runbook } = await playBoth(playbook.path, { ...options, core: playbook.core });
    const stale = isRecorded(playbook) ? staleParts(playbook, ansible) : [];
    return [...compareRuns(ansible, runbook, playbook.settings), ...stale];
  }

  before(async () => {
    await toolFolder('ansible');
    await toolFolder('ansible217');
    const waiting = playbooks.filter(({ settings }) => !settings.alone);
    const starts = waiting.map((playbook) => {
      let start: () => void;
      const done = new Promise<void>((resolve) => (start = resolve)).then(() => compare(playbook));
      comparisons.set(playbook.title, done);
      return () => {
        start();
        return Promise.allSettled([done]);
      };
    });
    // One lane more than there are cores, since a playbook spends part of its time waiting.
    for (let lane = 0; lane <= availableParallelism(); lane++) {
      void (async () => {
        while (starts.length > 0) await starts.shift()?.();
      })();
    }
  });

  for (const playbook of playbooks) {
    it(playbook.title, async () => {
      const problems = await (comparisons.get(playbook.title) ?? compare(playbook));
      assert(problems.length === 0, `\n${problems.join('\n')}`);
    });
  }
});
