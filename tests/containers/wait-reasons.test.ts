import { join } from 'node:path';
import { expect } from 'chai';
import { container, deployment, job, NOWHERE, useBench } from '../support/manifests.ts';
import { play, succeeded } from '../support/play.ts';
import { containerCluster, describeWithContainers } from './harness/cluster.ts';

describeWithContainers('the reasons for a wait', () => {
  const bench = useBench(containerCluster);
  const running = (name, fields, pod = {}) =>
    deployment(name, { replicas: 1 }, { containers: [container('main', fields)], ...pod });

  it('are told while it lasts, down to the pod', async () => {
    const expected = {
      unpullable: /pod unpullable-\S+: (ImagePullBackOff|ErrImagePull)/,
      crashing: /pod crashing-\S+: CrashLoopBackOff: container main exited with code 3/,
      homeless: /pod homeless-\S+: Unschedulable: .*node affinity\/selector/,
      unconfigured: /pod unconfigured-\S+: CreateContainerConfigError: secret "absent" not found/,
      unready: /pod unready-\S+: container main is running but not ready/,
    };
    const readinessProbe = { exec: { command: ['false'] } };
    const definition = [
      running('unpullable', { image: 'missing' }),
      // Without a probe it would be ready, and its wait over, if the kubelet saw it in the moment that it runs.
      running('crashing', { command: ['sh', '-c', 'exit 3'], readinessProbe }),
      running('homeless', {}, NOWHERE),
      running('unconfigured', { envFrom: [{ secretRef: { name: 'absent' } }] }),
      running('unready', { readinessProbe }),
    ];
    const untold = new Map(Object.entries(expected));
    const interrupt = new AbortController();
    const onEvent = ({ hook }) => {
      if (untold.get(hook?.resource?.resource_name)?.test(hook.reason)) untold.delete(hook.resource.resource_name);
      if (untold.size === 0) interrupt.abort();
    };
    const task = { k8s: { definition, wait: true, wait_timeout: 60 } };
    const { text } = await bench.run([task], { signal: interrupt.signal, onEvent });
    expect([...untold.keys()], text).to.deep.equal([]);

    const { results } = await bench.run([
      { k8s_info: { kind: 'Deployment', name: 'unpullable', wait: true, wait_timeout: 0 } },
    ]);
    expect(results[0].msg).to.match(expected.unpullable);
    await bench.k8s({ definition, state: 'absent' });
  });

  for (const name of ['info-wait-terminating-pod', 'wait-invalid-image-name']) {
    it(`pass the reported case ${name}`, async () => {
      succeeded(await play(join(import.meta.dirname, '../cases', name, 'play.yaml'), { env: bench.cluster.env }));
    });
  }

  it("end with a Job's outcome, and the exit code of its pod", async () => {
    const failing = job(
      'failing',
      { backoffLimit: 0 },
      { containers: [container('main', { command: ['sh', '-c', 'exit 7'] })] },
    );
    const result = await bench.k8s({
      definition: [job('passing'), failing],
      wait: true,
      wait_timeout: 100,
      continue_on_error: true,
    });
    const [passed, failed] = result.result.results;
    expect(passed.result.status.succeeded).to.equal(1);
    expect(failed.error.msg).to.match(
      /failed: BackoffLimitExceeded: .*; pod failing-\S+: Error: container main exited with code 7/,
    );
  });
});
