import { expect } from 'chai';
import { readinessOf } from '../../../module_utils/k8s/wait/readiness.ts';

const object =
  (apiVersion, kind) =>
  (spec, status, generation = 1) => ({
    apiVersion,
    kind,
    metadata: { generation },
    spec,
    status: { observedGeneration: 1, ...status },
  });
const [deployment, statefulSet, daemonSet] = ['Deployment', 'StatefulSet', 'DaemonSet'].map((kind) =>
  object('apps/v1', kind),
);
const [job, pod, custom] = [object('batch/v1', 'Job'), object('v1', 'Pod'), object('example.test/v1', 'Job')];
const condition = (type, status = 'True', reason?) => ({ conditions: [{ type, status, reason }] });
const rolledOut = { replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2 };

const rows = {
  ready: {
    'a Deployment that has rolled out': deployment({ replicas: 2 }, rolledOut),
    'a paused Deployment whose old pods run': deployment(
      { replicas: 2, paused: true },
      { ...rolledOut, updatedReplicas: 0 },
    ),
    'a StatefulSet updated down to its partition': statefulSet(
      { replicas: 2, updateStrategy: { rollingUpdate: { partition: 1 } } },
      { ...rolledOut, updatedReplicas: 1 },
    ),
    'a StatefulSet that updates on delete': statefulSet(
      { replicas: 2, updateStrategy: { type: 'OnDelete' } },
      { ...rolledOut, updatedReplicas: 0 },
    ),
    'a DaemonSet with no node to run on': daemonSet({}, { desiredNumberScheduled: 0 }),
    'a suspended Job': job({ suspend: true }, {}),
    'a pod that has succeeded': pod({}, { phase: 'Succeeded' }),
    "a custom resource with no conditions and a built-in kind's name": custom({}, {}),
  },
  waiting: {
    'a Deployment whose status is of an older spec': deployment({ replicas: 2 }, rolledOut, 2),
    'a DaemonSet that its controller has not seen': daemonSet(
      {},
      { observedGeneration: undefined, desiredNumberScheduled: 0 },
    ),
    'a Deployment with an old pod left': deployment({ replicas: 2 }, { ...rolledOut, replicas: 3 }),
    'a StatefulSet halfway through an update': statefulSet({ replicas: 2 }, { ...rolledOut, updatedReplicas: 1 }),
    'a DaemonSet with a pod unavailable': daemonSet(
      {},
      { desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 1 },
    ),
    'a running Job that has had a failed pod': job({}, { active: 1, failed: 1 }),
    'a pod in a crash loop': pod(
      {},
      { phase: 'Running', containerStatuses: [{ state: { waiting: { reason: 'CrashLoopBackOff' } } }] },
    ),
    'a custom resource that is not Ready': custom({}, condition('Ready', 'False')),
  },
  failed: {
    'a Deployment past its deadline': deployment({}, condition('Progressing', 'False', 'ProgressDeadlineExceeded')),
    'a failed Job': job({}, condition('Failed')),
    'a failed pod': pod({}, { phase: 'Failed' }),
    'a stalled custom resource': custom({}, condition('Stalled')),
  },
};

describe('readiness', () => {
  for (const [state, objects] of Object.entries(rows)) {
    for (const [title, each] of Object.entries(objects)) {
      it(`is ${state} for ${title}`, () => expect(readinessOf(each).state).to.equal(state));
    }
  }
});

describe('a pod with an image name that does not parse', () => {
  const waiting = { reason: 'InvalidImageName', message: 'Failed to apply default image tag "A:B:C": invalid' };
  const pod = (image) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    spec: { containers: [{ name: 'main', image }] },
    status: { phase: 'Pending', containerStatuses: [{ name: 'main', image, state: { waiting } }] },
  });

  it('has failed, until the image is corrected', () => {
    expect([readinessOf(pod('A:B:C')).state, readinessOf(pod('busybox')).state]).to.deep.equal(['failed', 'waiting']);
  });
});
