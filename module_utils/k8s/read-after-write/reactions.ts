/** What a cluster does by itself right after a write. */
import type { Action } from '../../resources.ts';
import type { Dict } from '../../values.ts';
import { conditionOf, dictAt, dictsAt, groupKindOf, isLeaving, numberAt, textAt, uidOf, valueAt } from '../objects.ts';
import { labelFilter, podSelectorOf } from '../selectors.ts';
import { CONFIG_MAPS, SERVICE_ACCOUNTS, type Target } from '../target.ts';
import { type Goal, untilGone } from '../wait/goals.ts';
import { isStatusStale, READY, waiting } from '../wait/readiness.ts';

export interface Reaction {
  readonly target: Target;
  readonly goal: Goal;
  /** The kinds whose reads would show it. */
  readonly shownBy: readonly string[];
  /** Picks the pods of the namespace that are to go. */
  readonly dismisses?: ((pod: Dict) => boolean) | undefined;
}

export interface Written {
  readonly target: Target;
  readonly action: Action;
  /** The server's answer, which for a delete may be only a Status. */
  readonly reply: Dict;
  readonly before: Dict | undefined;
}

type Test = (object: Dict) => boolean;

const NO_REACTION = waiting('the cluster has not reacted yet');
const ENDPOINTS = { apiVersion: 'v1', kind: 'Endpoints', plural: 'endpoints', namespaced: true };
const MADE_BY_WORKLOADS = ['Pod', 'ReplicaSet', 'ControllerRevision', 'PersistentVolumeClaim'];

const count = (object: Dict, counter: string): number => numberAt(object, 'status', counter) ?? 0;
const wanted = (object: Dict): number => numberAt(object, 'spec', 'replicas') ?? 1;
const hasAllPods: Test = (object) => count(object, 'replicas') >= wanted(object);
const hasConditions: Test = (object) => dictsAt(object, 'status', 'conditions').length > 0;
const isFilled = (map: Dict): boolean => Object.keys(map).length > 0;

/** Whether the pods that a controller makes at once exist. They need not be running. */
const hasPods: Readonly<Record<string, Test>> = {
  'Deployment.apps': (object) =>
    valueAt(object, 'spec', 'paused') === true ||
    (hasAllPods(object) && count(object, 'updatedReplicas') >= Math.min(wanted(object), 1)),
  'ReplicaSet.apps': hasAllPods,
  ReplicationController: hasAllPods,
  'StatefulSet.apps': (object) => count(object, 'replicas') >= Math.min(wanted(object), 1),
  'DaemonSet.apps': (object) => count(object, 'currentNumberScheduled') >= count(object, 'desiredNumberScheduled'),
  'Job.batch': (object) => isFilled(dictAt(object, 'status')),
};

/** Whether a controller has filled in the first status. */
const hasStatus: Readonly<Record<string, Test>> = {
  Pod: (object) => hasConditions(object) || textAt(object, 'spec', 'nodeName') !== undefined,
  PersistentVolume: (object) => textAt(object, 'status', 'phase') !== 'Pending',
  'PodDisruptionBudget.policy': hasConditions,
  'CustomResourceDefinition.apiextensions.k8s.io': (object) =>
    conditionOf(object, 'Established')?.status === 'True' || conditionOf(object, 'NamesAccepted')?.status === 'False',
};

/** An object that has gone will not react any more. */
export function untilReacted(isDone: Test): Goal {
  return (object) => (!object || (!isStatusStale(object) && isDone(object)) ? READY : NO_REACTION);
}

function appears(target: Target, ...alsoShownBy: string[]): Reaction {
  return { target, goal: (object) => (object ? READY : NO_REACTION), shownBy: [target.resource.kind, ...alsoShownBy] };
}

function selectedBy(workload: Dict): Test {
  return (pod) => labelFilter([podSelectorOf(workload)])(pod);
}

function reactionsToDelete({ target, reply, before = {} }: Written): Reaction[] {
  const { kind } = target.resource;
  const goal = untilGone(uidOf(before));
  if (hasPods[groupKindOf(before)]) {
    // A pod that the delete has orphaned stays.
    const dismisses: Test = (pod) => dictsAt(pod, 'metadata', 'ownerReferences').length > 0 && selectedBy(before)(pod);
    return [{ target, goal, shownBy: [kind, ...MADE_BY_WORKLOADS], dismisses }];
  }
  // A pod, a claim or a CRD lingers for a moment. A namespace always takes longer than is waited for.
  return isLeaving(reply) && kind !== 'Namespace' ? [{ target, goal, shownBy: [kind] }] : [];
}

export function reactionsTo(written: Written): Reaction[] {
  const { target, reply, action } = written;
  if (action === 'delete') return reactionsToDelete(written);
  const kind = groupKindOf(reply);
  if (kind === 'Namespace' && action === 'create') {
    return [
      appears({ resource: SERVICE_ACCOUNTS, namespace: target.name, name: 'default' }),
      appears({ resource: CONFIG_MAPS, namespace: target.name, name: 'kube-root-ca.crt' }),
    ];
  }
  if (kind === 'Service' && podSelectorOf(reply) && textAt(reply, 'spec', 'type') !== 'ExternalName') {
    return [appears({ ...target, resource: ENDPOINTS }, 'EndpointSlice')];
  }
  const [isReported, isStaffed] = [hasStatus[kind], hasPods[kind]];
  if (isReported) return [{ target, goal: untilReacted(isReported), shownBy: [target.resource.kind] }];
  if (!isStaffed) return [];
  const goal = untilReacted((object) => isStaffed(object) || conditionOf(object, 'ReplicaFailure') !== undefined);
  const dismisses: Test | undefined =
    action === 'create' ? undefined : (pod) => isLeaving(pod) && selectedBy(reply)(pod);
  return [{ target, goal, shownBy: [target.resource.kind, ...MADE_BY_WORKLOADS], dismisses }];
}

/** For an object that is of no use until a controller has completed it: the test that it has. */
export function completionOf(created: Dict): Test | undefined {
  const kind = groupKindOf(created);
  if (kind === 'Secret' && created.type === 'kubernetes.io/service-account-token') {
    return (object) => valueAt(object, 'data', 'token') !== undefined;
  }
  const limits = kind === 'ResourceQuota' && isFilled(dictAt(created, 'spec', 'hard'));
  return limits ? (object) => isFilled(dictAt(object, 'status', 'hard')) : undefined;
}
