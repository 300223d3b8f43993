import { join } from 'node:path';
import { assert } from 'chai';
import { containerCluster, describeWithContainers } from '../containers/harness/cluster.ts';
import { comparePlaybook } from './compare.ts';

describeWithContainers('the same results as Ansible, on real containers', () => {
  it('for k8s_exec, k8s_log, k8s_cp, k8s_drain and k8s_taint', async function () {
    this.timeout(600_000);
    const { kubeconfig } = await containerCluster();
    // They can share the node: their pods name it, so a cordon or a taint does not hold them back.
    const comparisons = ['exec-and-log', 'copy', 'nodes'].map((name) =>
      comparePlaybook(join(import.meta.dirname, '../containers/playbooks', `${name}.yaml`), { kubeconfig }),
    );
    const problems = (await Promise.all(comparisons)).flat();
    assert(problems.length === 0, `\n${problems.join('\n')}`);
  });
});
