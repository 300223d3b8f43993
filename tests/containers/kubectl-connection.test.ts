import { delimiter } from 'node:path';
import { expect } from 'chai';
import { playTasks, succeeded } from '../support/play.ts';
import { toolFolder, toolPath } from '../support/tools.ts';
import { containerCluster, describeWithContainers } from './harness/cluster.ts';
import { idling, startPod } from './harness/pods.ts';

describeWithContainers('the kubectl connection', () => {
  it('runs a delegated task in the pod', async () => {
    const cluster = await containerCluster();
    const namespace = await cluster.namespace('connection');
    await startPod(
      cluster,
      { namespace, name: 'inside' },
      { containers: [idling('main', 'true', { env: [{ name: 'WHO', value: 'the pod' }] })] },
    );
    const tasks = [
      {
        add_host: {
          name: 'inside',
          ansible_connection: 'kubernetes.core.kubectl',
          ansible_kubectl_namespace: namespace,
        },
      },
      { name: 'ask', raw: 'echo $WHO', delegate_to: 'inside' },
    ];
    const env = {
      ...cluster.env,
      PATH: [await toolFolder('kubectl'), cluster.env.PATH].join(delimiter),
      RUNBOOK_PYTHON: await toolPath('ansible', 'python'),
    };
    expect(succeeded(await playTasks(tasks, { env })).task('ask').result.stdout).to.equal('the pod\n');
  });
});
