import type { Api } from '../api.ts';
import { attempt, type Reconcile } from './follow.ts';
import { ifUnchanged, type KubeObject, NODE_ADDRESS, objectPath } from './objects.ts';

/** With the value `fail`, a pod's containers exit with an error, so that a playbook's failure paths can be tried. */
const SIMULATE_ANNOTATION = 'runbook.io/simulate';

interface Container {
  readonly name: string;
  readonly image: string;
  readonly restartPolicy?: string;
}

export interface Pod extends KubeObject {
  readonly spec: {
    readonly containers: readonly Container[];
    readonly initContainers?: readonly Container[];
    readonly restartPolicy: string;
    readonly hostNetwork?: boolean;
    readonly readinessGates?: readonly { readonly conditionType: string }[];
  };
  readonly status: {
    readonly phase: string;
    readonly podIP?: string;
    readonly startTime?: string;
    readonly observedGeneration?: number;
    readonly conditions?: readonly { readonly type: string }[];
    readonly containerStatuses?: readonly Container[];
  };
}

type SimulatedState = 'running' | 'crashing' | 'succeeded' | 'failed';

const PHASES: Readonly<Record<SimulatedState, string>> = {
  running: 'Running',
  crashing: 'Running',
  succeeded: 'Succeeded',
  failed: 'Failed',
};

function outcomeOf({ metadata, spec }: Pod): SimulatedState {
  if (metadata.annotations?.[SIMULATE_ANNOTATION] === 'fail') {
    return spec.restartPolicy === 'Never' ? 'failed' : 'crashing';
  }
  const awaited =
    metadata.ownerReferences?.some(({ kind }) => kind === 'Job') || metadata.annotations?.['helm.sh/hook'];
  return awaited && spec.restartPolicy !== 'Always' ? 'succeeded' : 'running';
}

function containerStatus({ name, image }: Container, outcome: SimulatedState, now: string): object {
  const exited = (exitCode: number, reason: string): object => ({
    terminated: { exitCode, reason, startedAt: now, finishedAt: now },
  });
  const states: Record<SimulatedState, object> = {
    running: { state: { running: { startedAt: now } } },
    crashing: {
      state: { waiting: { reason: 'CrashLoopBackOff', message: `asked for by ${SIMULATE_ANNOTATION}` } },
      lastState: exited(1, 'Error'),
      restartCount: 1,
    },
    succeeded: { state: exited(0, 'Completed') },
    failed: { state: exited(1, 'Error') },
  };
  const running = outcome === 'running';
  return { name, image, imageID: '', ready: running, started: running, restartCount: 0, ...states[outcome] };
}

function podStatus(pod: Pod, outcome: SimulatedState, podIP: string): object {
  const now = new Date().toISOString();
  const condition = (type: string, holds: boolean): { type: string } & Record<string, string> => ({
    type,
    status: holds ? 'True' : 'False',
    lastTransitionTime: now,
  });
  const readiness = ['ContainersReady', 'Ready', ...(pod.spec.readinessGates ?? []).map((gate) => gate.conditionType)];
  const ours = [condition('Initialized', true), ...readiness.map((type) => condition(type, outcome === 'running'))];
  const others = (pod.status.conditions ?? []).filter(({ type }) => !ours.some((own) => own.type === type));
  const alive = PHASES[outcome] === 'Running';
  return {
    phase: PHASES[outcome],
    observedGeneration: pod.metadata.generation,
    startTime: pod.status.startTime ?? now,
    hostIP: NODE_ADDRESS,
    podIP,
    conditions: [...ours, ...others],
    containerStatuses: pod.spec.containers.map((container) => containerStatus(container, outcome, now)),
    initContainerStatuses: pod.spec.initContainers?.map((container) => ({
      ...containerStatus(container, alive && container.restartPolicy === 'Always' ? 'running' : 'succeeded', now),
      ready: true,
    })),
  };
}

function isBehind({ spec, status, metadata }: Pod): boolean {
  const reported = (name: string): string | undefined =>
    status.containerStatuses?.find((container) => container.name === name)?.image;
  return (
    (status.observedGeneration !== undefined && status.observedGeneration !== metadata.generation) ||
    spec.containers.some(({ name, image }) => reported(name) !== image)
  );
}

/** Does for the pods on the node what a kubelet would report having done. */
export function podReconciler(api: Api): Reconcile<Pod> {
  let count = 0;
  const nextAddress = (): string => `10.244.${Math.floor(count / 250) % 256}.${(count++ % 250) + 2}`;
  return async (pod) => {
    const path = objectPath('pods', pod);
    const report = (outcome: SimulatedState): Promise<void> => {
      const podIP = pod.status.podIP ?? (pod.spec.hostNetwork ? NODE_ADDRESS : nextAddress());
      return attempt(api, 'PATCH', `${path}/status`, { ...ifUnchanged(pod), status: podStatus(pod, outcome, podIP) });
    };
    const finished = pod.status.phase === 'Succeeded' || pod.status.phase === 'Failed';
    if (!pod.metadata.deletionTimestamp) {
      if (!finished && isBehind(pod)) await report(outcomeOf(pod));
    } else if (!finished) {
      // Controllers count a pod as gone only once it has reached a final phase.
      await report(outcomeOf(pod) === 'running' ? 'succeeded' : 'failed');
    } else if (pod.metadata.deletionGracePeriodSeconds !== 0) {
      await attempt(api, 'DELETE', path, { gracePeriodSeconds: 0, preconditions: { uid: pod.metadata.uid } });
    }
  };
}
