import { join } from 'node:path';
import { expect } from 'chai';
import { testCluster } from '../../support/cluster.ts';
import { play, succeeded } from '../../support/play.ts';

describe('faults that users of kubernetes.core reported', () => {
  for (const name of ['check-mode-first-run', 'native-types', 'secret-in-diff', 'wait-job', 'yaml-bare-equals']) {
    it(`does not have ${name}`, async () => {
      const { env } = await testCluster();
      const run = succeeded(await play(join(import.meta.dirname, '../../cases', name, 'play.yaml'), { env }));
      expect(run.tasks.at(-1)).to.include({ module: 'assert', status: 'ok' });
    });
  }

  const more =
    'absent-empty-definition apply-drops-service-account hidden-field-not-changed newer-info-metadata-only newer-kubeconfig-module wait-condition-mixed-kinds';
  for (const name of more.split(' ')) {
    it(`passes ${name}`, async () => {
      const { env } = await testCluster();
      succeeded(await play(join(import.meta.dirname, '../../cases', name, 'play.yaml'), { env }));
    });
  }
});
