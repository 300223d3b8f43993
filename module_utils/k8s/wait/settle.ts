/**
 * Playbooks lean on the second that Ansible takes between tasks: they list a Deployment's pods, or read a token, right
 * after the write. So a read that would overtake the cluster's first reaction to a write of this run is held back.
 */
import type { Action } from '../../resources.ts';
import type { Dict } from '../../values.ts';
import type { KubeClient } from '../client.ts';
import { isApiError } from '../errors.ts';
import { conditionOf, dictAt, groupKindOf, numberAt, uidOf, valueAt } from '../objects.ts';
import { CONFIG_MAPS, type Collection, pathOf, SERVICE_ACCOUNTS, type Target } from '../target.ts';
import { type Goal, untilGone } from './goals.ts';
import { isStatusStale, READY, waiting } from './readiness.ts';
import { waitFor, waitForAll } from './wait.ts';

/** Counted from the write. A reaction that takes longer is one that a playbook has to wait for by itself. */
const SETTLE_MS = 2_000;

export interface Reaction {
  readonly target: Target;
  readonly goal: Goal;
  /** The kinds whose reads would show it. */
  readonly shownBy: readonly string[];
  readonly until: number;
}

const UNSETTLED = waiting('the cluster has not reacted yet');

const isLeaving = (object: Dict): boolean => valueAt(object, 'metadata', 'deletionTimestamp') !== undefined;
const count = (object: Dict, counter: string): number => numberAt(object, 'status', counter) ?? 0;
const wanted = (object: Dict): number => numberAt(object, 'spec', 'replicas') ?? 1;
const hasAllPods = (object: Dict): boolean => count(object, 'replicas') >= wanted(object);

/** Whether the pods that a controller makes at once exist. They need not be running. */
const hasPods: Readonly<Record<string, (object: Dict) => boolean>> = {
  'Deployment.apps': (object) =>
    valueAt(object, 'spec', 'paused') === true ||
    (hasAllPods(object) && count(object, 'updatedReplicas') >= Math.min(wanted(object), 1)),
  'ReplicaSet.apps': hasAllPods,
  ReplicationController: hasAllPods,
  'StatefulSet.apps': (object) => count(object, 'replicas') >= Math.min(wanted(object), 1),
  'DaemonSet.apps': (object) => count(object, 'currentNumberScheduled') >= count(object, 'desiredNumberScheduled'),
  'Job.batch': (object) => Object.keys(dictAt(object, 'status')).length > 0,
};

function reactionsTo(target: Target, reply: Dict, action: Action): Omit<Reaction, 'until'>[] {
  const kind = groupKindOf(reply);
  if (action === 'delete') {
    // A Job, a claim or a CRD lingers for a moment under a finalizer. A namespace always takes longer than the bound.
    const lingers = isLeaving(reply) && kind !== 'Namespace';
    return lingers ? [{ target, goal: untilGone(uidOf(reply)), shownBy: [target.resource.kind] }] : [];
  }
  if (kind === 'Namespace' && action === 'create') {
    const goal: Goal = (object) => (object ? READY : UNSETTLED);
    return [
      { resource: SERVICE_ACCOUNTS, namespace: target.name, name: 'default' },
      { resource: CONFIG_MAPS, namespace: target.name, name: 'kube-root-ca.crt' },
    ].map((made) => ({ target: made, goal, shownBy: [made.resource.kind] }));
  }
  const isDone = hasPods[kind];
  if (!isDone) return [];
  const goal: Goal = (object) =>
    !object || (!isStatusStale(object) && (isDone(object) || conditionOf(object, 'ReplicaFailure')))
      ? READY
      : UNSETTLED;
  const shownBy = [target.resource.kind, 'Pod', 'ReplicaSet', 'ControllerRevision', 'PersistentVolumeClaim'];
  return [{ target, goal, shownBy }];
}

/** Call after a real write. It sends nothing, so a playbook that only writes loses no time. */
export function expectReactions({ session, context }: KubeClient, target: Target, reply: Dict, action: Action): void {
  for (const reaction of reactionsTo(target, reply, action)) {
    session.reactions.set(pathOf(reaction.target), { ...reaction, until: context.clock.now() + SETTLE_MS });
  }
}

/** These waits are a courtesy: a user who may not make them still gets the answer that was asked for. */
function unlessRefused(error: unknown): undefined {
  if (!isApiError(error)) throw error;
  return undefined;
}

async function awaitReactions(client: KubeClient, expected: readonly Reaction[]): Promise<void> {
  const now = client.context.clock.now();
  const due = expected.filter(({ until }) => until > now);
  const timeoutSeconds = due.reduce((longest, { until }) => Math.max(longest, until - now), 0) / 1000;
  await waitForAll(client, due, { timeoutSeconds, pollSeconds: 0 }).catch(unlessRefused);
  for (const { target } of expected) client.session.reactions.delete(pathOf(target));
}

/** Call before reporting on a collection, or on an object of it. */
export function settle(client: KubeClient, { resource, namespace }: Collection): Promise<void> {
  const shows = ({ target, shownBy }: Reaction): boolean =>
    shownBy.includes(resource.kind) && (!namespace || !resource.namespaced || target.namespace === namespace);
  return awaitReactions(client, [...client.session.reactions.values()].filter(shows));
}

/** Call on what was read for a write. An object that is about to come or go is read again once it has. */
export async function settled(client: KubeClient, target: Target, live: Dict | undefined): Promise<Dict | undefined> {
  const expected = (!live || isLeaving(live)) && client.session.reactions.get(pathOf(target));
  if (!expected) return live;
  await awaitReactions(client, [expected]);
  return client.get(target);
}

/** A new service account token is made only to be read, often by kubectl, so here the write itself waits. */
export async function withToken(client: KubeClient, target: Target, created: Dict): Promise<Dict> {
  if (groupKindOf(created) !== 'Secret' || created.type !== 'kubernetes.io/service-account-token') return created;
  const goal: Goal = (object) => (!object || valueAt(object, 'data', 'token') ? READY : UNSETTLED);
  const timing = { timeoutSeconds: SETTLE_MS / 1000, pollSeconds: 0 };
  // The Secret exists, whatever becomes of this wait, and the task has to say so.
  const outcome = await waitFor(client, { target, goal, current: created }, timing).catch(() => undefined);
  return outcome?.object ?? created;
}
