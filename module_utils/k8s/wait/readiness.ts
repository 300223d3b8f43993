/** When is an object ready? One pure function for each kind. */
import type { Dict } from '../../values.ts';
import { conditionOf, dictAt, dictsAt, groupKindOf, numberAt, textAt, valueAt } from '../objects.ts';
import { neverStarts, podProblem } from './pods.ts';

/** `failed` is final: waiting longer cannot help. */
export type Readiness =
  | { readonly state: 'ready' }
  | {
      readonly state: 'waiting' | 'failed';
      readonly reason: string;
      /** Only a pod of the workload's present template can end the wait. */
      readonly needsPod?: boolean | undefined;
    };

export const READY: Readiness = { state: 'ready' };

export function waiting(reason: string): Readiness {
  return { state: 'waiting', reason };
}

function failed(reason: string): Readiness {
  return { state: 'failed', reason };
}

export function explainCondition(condition: Dict | undefined): string {
  return [textAt(condition, 'reason'), textAt(condition, 'message')].filter(Boolean).join(': ');
}

function holds(object: Dict, type: string): boolean {
  return conditionOf(object, type)?.status === 'True';
}

function count(object: Dict, counter: string): number {
  return numberAt(object, 'status', counter) ?? 0;
}

/** The first of the counters that has not reached its goal. */
function shortOf(object: Dict, noun: string, goals: readonly [string, string, number][]): Readiness | undefined {
  const [counter, word, goal] = goals.find(([name, , wanted]) => count(object, name) < wanted) ?? [];
  return counter ? waiting(`${count(object, counter)} of ${goal} ${noun} ${word}`) : undefined;
}

function surplus(object: Dict, wanted: number): Readiness | undefined {
  const extra = count(object, 'replicas') - wanted;
  return extra > 0 ? waiting(`${extra} old ${extra === 1 ? 'replica' : 'replicas'} still running`) : undefined;
}

function replicaFailure(object: Dict): Readiness | undefined {
  return holds(object, 'ReplicaFailure') ? waiting(explainCondition(conditionOf(object, 'ReplicaFailure'))) : undefined;
}

function wantedReplicas(object: Dict): number {
  return numberAt(object, 'spec', 'replicas') ?? 1;
}

function deployment(object: Dict): Readiness {
  const wanted = wantedReplicas(object);
  // A paused rollout never updates its pods.
  const updated = valueAt(object, 'spec', 'paused') === true ? 0 : wanted;
  const unfinished =
    shortOf(object, 'replicas', [
      ['updatedReplicas', 'updated', updated],
      ['availableReplicas', 'available', wanted],
    ]) ?? surplus(object, wanted);
  if (!unfinished) return READY;
  const progress = conditionOf(object, 'Progressing');
  if (progress?.reason === 'ProgressDeadlineExceeded') return failed(explainCondition(progress));
  return replicaFailure(object) ?? unfinished;
}

function statefulSet(object: Dict): Readiness {
  const wanted = wantedReplicas(object);
  const strategy = dictAt(object, 'spec', 'updateStrategy');
  const updated = strategy.type === 'OnDelete' ? 0 : wanted - (numberAt(strategy, 'rollingUpdate', 'partition') ?? 0);
  const unfinished = shortOf(object, 'replicas', [
    ['readyReplicas', 'ready', wanted],
    ['updatedReplicas', 'updated', updated],
  ]);
  return unfinished ?? surplus(object, wanted) ?? READY;
}

function daemonSet(object: Dict): Readiness {
  const wanted = count(object, 'desiredNumberScheduled');
  const onDelete = textAt(object, 'spec', 'updateStrategy', 'type') === 'OnDelete';
  const unfinished = shortOf(object, 'pods', [
    ['updatedNumberScheduled', 'updated', onDelete ? 0 : wanted],
    ['numberAvailable', 'available', wanted],
  ]);
  return unfinished ?? READY;
}

function replicaSet(object: Dict): Readiness {
  const wanted = wantedReplicas(object);
  const unfinished = shortOf(object, 'replicas', [['availableReplicas', 'available', wanted]]);
  return replicaFailure(object) ?? unfinished ?? surplus(object, wanted) ?? READY;
}

function pod(object: Dict): Readiness {
  const phase = textAt(object, 'status', 'phase');
  if (phase === 'Succeeded' || (phase === 'Running' && holds(object, 'Ready'))) return READY;
  const reason = podProblem(object) ?? 'not ready';
  const hopeless = neverStarts(object);
  if (hopeless) return failed(hopeless);
  return phase === 'Failed' ? failed(reason) : waiting(reason);
}

function job(object: Dict): Readiness {
  if (holds(object, 'Failed')) return failed(explainCondition(conditionOf(object, 'Failed')));
  if (holds(object, 'Complete') || valueAt(object, 'spec', 'suspend') === true) return READY;
  return waiting(`${count(object, 'succeeded')} of ${numberAt(object, 'spec', 'completions') ?? 1} pods completed`);
}

function volumeClaim(object: Dict): Readiness {
  const phase = textAt(object, 'status', 'phase') ?? 'Pending';
  return phase === 'Bound' ? READY : waiting(`the claim is ${phase}`);
}

function definition(object: Dict): Readiness {
  if (holds(object, 'Established')) return READY;
  const names = conditionOf(object, 'NamesAccepted');
  return names?.status === 'False' ? failed(explainCondition(names)) : waiting('not established yet');
}

function clusterOperator(object: Dict): Readiness {
  if (!holds(object, 'Available')) return waiting('not available');
  const trouble = ['Degraded', 'Progressing'].find((type) => holds(object, type));
  return trouble ? waiting(`${trouble}: ${explainCondition(conditionOf(object, trouble))}`) : READY;
}

/** The conventions that most operators follow. An object with no conditions counts as ready. */
function conventional(object: Dict): Readiness {
  const conditions = dictsAt(object, 'status', 'conditions');
  const blocking = conditions.find(({ type, status }) =>
    type === 'Ready' ? status !== 'True' : (type === 'Reconciling' || type === 'Stalled') && status === 'True',
  );
  if (holds(object, 'Stalled')) return failed(explainCondition(conditionOf(object, 'Stalled')));
  return blocking ? waiting(explainCondition(blocking) || 'not ready') : READY;
}

const workloads: Readonly<Record<string, (object: Dict) => Readiness>> = {
  'Deployment.apps': deployment,
  'StatefulSet.apps': statefulSet,
  'DaemonSet.apps': daemonSet,
  'ReplicaSet.apps': replicaSet,
  ReplicationController: replicaSet,
};

const others: Readonly<Record<string, (object: Dict) => Readiness>> = {
  Pod: pod,
  'Job.batch': job,
  PersistentVolumeClaim: volumeClaim,
  'CustomResourceDefinition.apiextensions.k8s.io': definition,
  'ClusterOperator.config.openshift.io': clusterOperator,
};

/** Whether the status describes an older spec. A workload's controller always reports what it has seen. */
export function isStatusStale(object: Dict): boolean {
  const observed = numberAt(object, 'status', 'observedGeneration') ?? (workloads[groupKindOf(object)] ? 0 : undefined);
  const generation = numberAt(object, 'metadata', 'generation');
  // A pod that no kubelet has taken up yet says more through its conditions.
  return object.kind !== 'Pod' && observed !== undefined && generation !== undefined && observed < generation;
}

export const NOT_OBSERVED: Readiness = { state: 'waiting', reason: 'its controller has not seen the change yet' };

/** Takes an object with its `apiVersion` and `kind`, and pays no heed to whether it is being deleted. */
export function readinessOfStatus(object: Dict): Readiness {
  if (isStatusStale(object)) return NOT_OBSERVED;
  const kind = groupKindOf(object);
  const readiness = (workloads[kind] ?? others[kind] ?? conventional)(object);
  const makesPods = kind in workloads || kind === 'Job.batch';
  return readiness.state === 'waiting' && makesPods ? { ...readiness, needsPod: true } : readiness;
}

export const LEAVING: Readiness = { state: 'waiting', reason: 'it is being deleted' };

export function readinessOf(object: Dict): Readiness {
  return textAt(object, 'metadata', 'deletionTimestamp') ? LEAVING : readinessOfStatus(object);
}
