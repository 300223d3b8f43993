/**
 * Some playbooks work only because Ansible is slow: they list a Deployment's pods, or read a token, right after the
 * write. So a read that would overtake the cluster's first reaction to a write of this run waits briefly.
 */
import type { Dict } from '../../values.ts';
import { KubeClient } from '../client.ts';
import { isApiError } from '../errors.ts';
import { groupOf, isLeaving, uidOf } from '../objects.ts';
import { type Collection, PODS, pathOf, type Target, targetOf } from '../target.ts';
import { waitsAfterWrites } from './commands.ts';
import { untilGone } from '../wait/goals.ts';
import { completionOf, type Reaction, reactionsTo, untilReacted, type Written } from './reactions.ts';
import { type WaitItem, waitFor, waitForAll } from '../wait/wait.ts';

/** Counted from the write. A reaction that takes longer is one that a playbook has to wait for by itself. */
const REACTION_MS = 2_000;
/** Counted from the end of a task's own wait, which Ansible notices only at its next poll. */
const AFTER_WAIT_MS = 5_000;
/** An API server learns of a role or a binding from a watch of its own, and nothing shows when it has. */
const ACCESS_MS = 250;

export interface Expected extends Reaction {
  readonly until: number;
}

/** Call after a real write. It sends nothing, so a playbook that only writes loses no time. */
export function expectReactions({ session, context }: KubeClient, written: Written): void {
  const now = context.clock.now();
  if (groupOf(written.target.resource.apiVersion) === 'rbac.authorization.k8s.io') {
    Object.assign(session.access, { changedBy: session, until: now + ACCESS_MS });
  }
  for (const reaction of reactionsTo(written)) {
    session.reactions.set(pathOf(reaction.target), { ...reaction, until: now + REACTION_MS });
    context
      .shared(waitsAfterWrites)
      .set(session.reactions, (later) => awaitReactions(new KubeClient(session, later), () => true, true));
  }
}

/** Call when a task's own wait for an object is over. The pods that a rollout replaced are only now on their way out. */
export function prolongReaction({ session, context }: KubeClient, target: Target): void {
  const expected = session.reactions.get(pathOf(target));
  if (expected?.dismisses)
    session.reactions.set(pathOf(target), { ...expected, until: context.clock.now() + AFTER_WAIT_MS });
}

async function dismissedPods(client: KubeClient, due: readonly Expected[]): Promise<WaitItem[]> {
  const dismissing = due.filter(({ dismisses }) => dismisses);
  const lists = [...new Set(dismissing.map(({ target }) => target.namespace))].map(async (namespace) => {
    const { items } = await client.list({ resource: PODS, namespace }, { metadataOnly: true });
    const here = dismissing.filter(({ target }) => target.namespace === namespace);
    return items.filter((pod) => here.some(({ dismisses }) => dismisses?.(pod)));
  });
  return (await Promise.all(lists)).flat().map((pod) => ({ target: targetOf(PODS, pod), goal: untilGone(uidOf(pod)) }));
}

async function awaitReactions(
  client: KubeClient,
  matters: (expected: Expected) => boolean,
  showsPods: boolean,
): Promise<void> {
  const { clock } = client.context;
  const { reactions } = client.session;
  const expected = [...reactions.values()].filter(matters);
  const due = expected.filter(({ until }) => until > clock.now());
  const end = due.reduce((latest, { until }) => Math.max(latest, until), 0);
  const outwait = (items: readonly WaitItem[]): Promise<unknown> =>
    waitForAll(client, items, { timeoutSeconds: Math.max(end - clock.now(), 0) / 1000, pollSeconds: 0 });
  try {
    await outwait(due);
    if (showsPods) await outwait(await dismissedPods(client, due));
  } catch (error) {
    // These waits are a courtesy: a user who may not make them still gets the answer that was asked for.
    if (!isApiError(error)) throw error;
  }
  for (const each of expected) {
    const done = showsPods || !each.dismisses;
    if (done && reactions.get(pathOf(each.target)) === each) reactions.delete(pathOf(each.target));
  }
}

/** Call before reporting on a collection, or on an object of it. */
export function waitBeforeRead(client: KubeClient, { resource, namespace }: Collection): Promise<void> {
  const shows = ({ target, shownBy }: Expected): boolean =>
    shownBy.includes(resource.kind) && (!namespace || !resource.namespaced || target.namespace === namespace);
  return awaitReactions(client, shows, resource.kind === PODS.kind);
}

/** Whether the cluster may be about to make or remove this object, in answer to a write of this run. */
export function isExpected({ session }: KubeClient, target: Target): boolean {
  return session.reactions.has(pathOf(target));
}

/** Call on what was read for a write. An object that is about to come or go is read again once it has. */
export async function rereadIfChanging(
  client: KubeClient,
  target: Target,
  live: Dict | undefined,
): Promise<Dict | undefined> {
  const expected = (!live || isLeaving(live)) && client.session.reactions.get(pathOf(target));
  if (!expected || expected.goal(live).state === 'ready') return live;
  await awaitReactions(client, (each) => each === expected, false);
  return client.get(target);
}

/** Any later task may depend on a new token or quota, without reading it, so here the write itself waits. */
export async function completed(client: KubeClient, target: Target, created: Dict): Promise<Dict> {
  const isComplete = completionOf(created);
  if (!isComplete) return created;
  const awaited = { target, goal: untilReacted(isComplete), current: created };
  // The object exists, whatever becomes of this wait, and the task has to say so.
  const outcome = await waitFor(client, awaited, { timeoutSeconds: REACTION_MS / 1000, pollSeconds: 0 }).catch(
    () => {},
  );
  return outcome?.object ?? created;
}
