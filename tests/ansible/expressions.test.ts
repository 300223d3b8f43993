import { expect } from 'chai';
import { DEFAULT_SEED, differencesFrom, randomTemplates, underAnsible } from './expressions.ts';
import { recordedExpressions, STALE } from './recordings.ts';
import { CORES } from './run.ts';

const SEED = Number(process.env.RUNBOOK_TEST_SEED ?? DEFAULT_SEED);
const COUNT = 3000;

describe('random expressions', () => {
  for (const core of CORES) {
    it(`give what they give under ansible-core ${core}, or fail as they do there`, async () => {
      const renderings = await underAnsible(randomTemplates(SEED, COUNT), core);
      const differences = await differencesFrom(renderings, core);
      expect(differences.length, differences.join('\n')).to.equal(0);
      expect(renderings.filter(([, result]) => result !== null).length).to.be.above(COUNT * 0.75);
      if (SEED !== DEFAULT_SEED) return;
      const recorded = recordedExpressions(core);
      expect(recorded, STALE).to.deep.equal(renderings.slice(0, recorded.length));
    }).timeout(300_000);
  }
});
