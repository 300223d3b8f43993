import { expect } from 'chai';
import { stateBench } from '../state/support.ts';

describe('a plan on a cluster', () => {
  it('excuses a missing object or kind only after a task that might have made it', async () => {
    const bench = await stateBench();
    const needy = [
      { k8s: { kind: 'Gadget', api_version: 'absent.example/v1', name: 'a' } },
      { k8s_scale: { kind: 'Deployment', name: 'absent', namespace: bench.namespace, replicas: 1 } },
    ];
    const exitCode = async (tasks: unknown[]) => {
      bench.write(tasks);
      return (await bench.run(['plan', 'play.yaml', '--detailed-exitcode'])).code;
    };
    const install = { command: 'install-things' };
    expect(await exitCode([install, ...needy])).to.equal(2);
    for (const task of needy) expect(await exitCode([bench.task('first'), task])).to.equal(1);
    const invalid = { k8s: { definition: bench.object('Not_A_Name') } };
    expect(await exitCode([install, invalid])).to.equal(1);
  });
});
