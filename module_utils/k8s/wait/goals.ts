/** What a wait can wait for. */
import type { Dict } from '../../values.ts';
import { conditionOf, numberAt, sameJson, textAt, textsAt, uidOf, valueAt } from '../objects.ts';
import type { WaitParams } from '../spec.ts';
import { hasNoConditions, usuallyReports } from './conditions.ts';
import { appliesTo, type FieldTest, unmetField } from './fields.ts';
import {
  explainCondition,
  isStatusStale,
  NOT_OBSERVED,
  READY,
  type Readiness,
  readinessOfStatus,
  waiting,
} from './readiness.ts';

/** Judges an object as it is now, or `undefined` when it does not exist. `last` is how it was seen before that. */
export type Goal = (object: Dict | undefined, last?: Dict) => Readiness;

const MISSING: Readiness = { state: 'waiting', reason: 'it does not exist' };

const NEEDS_POD = new Set(['Available', 'Complete']);

export const untilReady: Goal = (object, last) => {
  if (object) return readinessOfStatus(object);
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
    const overall = readinessOfStatus(object);
    if (overall.state === 'failed') return overall;
    const why = object.kind === 'Pod' && overall.state !== 'ready' ? overall.reason : explainCondition(found);
    return {
      state: 'waiting',
      reason: `condition ${type} is ${textAt(found, 'status') ?? 'not reported'}${why && ` (${why})`}`,
      needsPod: overall.state === 'waiting' && overall.needsPod && status === 'True' && NEEDS_POD.has(type),
    };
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

function untilFields(tests: readonly FieldTest[], object: Dict): Readiness {
  if (isStatusStale(object)) return NOT_OBSERVED;
  const unmet = tests.map((test) => unmetField(test, object)).find(Boolean);
  if (!unmet) return READY;
  const overall = readinessOfStatus(object);
  return overall.state === 'failed' ? overall : waiting(unmet);
}

/** What a task waits on. */
export interface Awaited {
  /** Each with its `apiVersion` and `kind`. */
  readonly objects: readonly Dict[];
  readonly fields?: readonly FieldTest[] | undefined;
  readonly warn: (message: string) => void;
}

/** The goal of `wait_condition` for one object. A manifest's other kinds, such as its Service, have none. */
function conditionGoals(
  { wait_condition: condition }: Pick<WaitParams, 'wait_condition'>,
  awaited: Awaited,
): (object: Dict) => Goal | undefined {
  const type = condition?.type;
  if (!type) return () => undefined;
  const goal = untilCondition(type, condition.status, condition.reason);
  const isMeantForSome = awaited.objects.some((object) => usuallyReports(object, type));
  return (object) => {
    if (usuallyReports(object, type) || conditionOf(object, type)) return goal;
    if (isMeantForSome) return undefined;
    if (!hasNoConditions(object)) return goal;
    awaited.warn(`wait_condition has no effect on a ${textAt(object, 'kind')}, which has no conditions`);
    return undefined;
  };
}

/** The goal of a task's `wait`, `wait_condition` and `wait_for` for an object that should exist. */
export function goalOf(params: Pick<WaitParams, 'wait_condition'>, awaited: Awaited): Goal {
  const conditionFor = conditionGoals(params, awaited);
  return (object, last) => {
    const seen = object ?? last ?? {};
    const tests = awaited.fields?.filter((test) => appliesTo(test, seen)) ?? [];
    const condition = (object ?? last) && conditionFor(seen);
    if (!condition && tests.length === 0) return untilUsable(object, last);
    if (!object) return MISSING;
    const readiness = condition?.(object) ?? READY;
    return readiness.state === 'ready' ? untilFields(tests, object) : readiness;
  };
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
