/** What a wait can wait for. */
import type { Dict } from '../../values.ts';
import { conditionOf, numberAt, sameJson, textAt, textsAt, uidOf, valueAt } from '../objects.ts';
import type { WaitParams } from '../spec.ts';
import {
  explainCondition,
  isStatusStale,
  NOT_OBSERVED,
  READY,
  type Readiness,
  readinessOf,
  waiting,
} from './readiness.ts';

/** Judges an object as it is now, or `undefined` when it does not exist. `last` is how it was seen before that. */
export type Goal = (object: Dict | undefined, last?: Dict) => Readiness;

const MISSING: Readiness = { state: 'waiting', reason: 'it does not exist' };

export const untilReady: Goal = (object, last) => {
  if (object) return readinessOf(object);
  // A finished Job with a time to live is removed by the cluster.
  const expired = last?.kind === 'Job' && valueAt(last, 'spec', 'ttlSecondsAfterFinished') !== undefined;
  return expired ? READY : MISSING;
};

/** With a UID, a new object of the same name also shows that the old one is gone. */
export function untilGone(uid?: string): Goal {
  return (object) => {
    if (!object || (uid && uidOf(object) !== uid)) return READY;
    const remaining = conditionOf(object, 'NamespaceContentRemaining');
    if (remaining?.status === 'True') return waiting(textAt(remaining, 'message') ?? 'it still holds objects');
    const finalizers = textsAt(object, 'metadata', 'finalizers');
    return waiting(finalizers.length > 0 ? `held by the finalizers ${finalizers.join(', ')}` : 'it is being deleted');
  };
}

function untilCondition(type: string, status: string, reason: string | undefined): Goal {
  return (object) => {
    if (!object) return MISSING;
    const found = conditionOf(object, type);
    const generation = numberAt(object, 'metadata', 'generation') ?? 0;
    const outdated = object.kind !== 'Pod' && (numberAt(found, 'observedGeneration') || generation) < generation;
    if (isStatusStale(object) || outdated) return NOT_OBSERVED;
    if (found?.status === status && (!reason || found.reason === reason)) return READY;
    const overall = readinessOf(object);
    if (overall.state === 'failed') return overall;
    const why = object.kind === 'Pod' && overall.state !== 'ready' ? overall.reason : explainCondition(found);
    return waiting(`condition ${type} is ${textAt(found, 'status') ?? 'not reported'}${why && ` (${why})`}`);
  };
}

/** What only a later task can make ready is not waited for. */
export const untilUsable: Goal = (object, last) => {
  // A claim that binds on first use stays Pending until it has a pod.
  if (object?.kind === 'PersistentVolumeClaim') return READY;
  // Pods that are updated by hand are often made ready by hand too, as by unsealing them.
  const byHand = object?.kind === 'StatefulSet' && textAt(object, 'spec', 'updateStrategy', 'type') === 'OnDelete';
  const staffed = byHand && (numberAt(object, 'status', 'replicas') ?? 0) === numberAt(object, 'spec', 'replicas');
  return staffed && !isStatusStale(object) ? READY : untilReady(object, last);
};

/** The goal of a task's `wait` and `wait_condition` for an object that should exist. */
export function goalOf({ wait_condition: condition }: Pick<WaitParams, 'wait_condition'>): Goal {
  return condition?.type ? untilCondition(condition.type, condition.status, condition.reason) : untilUsable;
}

/** A Deployment's old ProgressDeadlineExceeded can outlive, for a moment, the write that mends it. */
export function afterWrite(goal: Goal, before: Dict | undefined): Goal {
  const earlier = before && conditionOf(before, 'Progressing');
  if (earlier?.status !== 'False') return goal;
  return (object, last) => {
    const readiness = goal(object, last);
    const same = object && sameJson(conditionOf(object, 'Progressing'), earlier);
    return readiness.state === 'failed' && same ? waiting(readiness.reason) : readiness;
  };
}
