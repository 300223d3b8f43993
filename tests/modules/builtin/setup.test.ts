import { expect } from 'chai';
import { steps } from './steps.ts';

describe('gather_subset', () => {
  it('refuses an unknown name, unless it is only left out', async () => {
    const subsets = ['netwrok', '!netwrok,!all,!min', '!all,!min,virtual,hostname'];
    const { statuses, results } = await steps(
      subsets.map((gather_subset) => ({ setup: { gather_subset, filter: 'none' } })),
    );
    expect(statuses).to.deep.equal(['failed', 'ok', 'ok']);
    expect(results[0].msg).to.contain("Bad subset 'netwrok' given to Ansible");
  });
});
