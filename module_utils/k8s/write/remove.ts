import type { Dict } from '../../values.ts';
import type { KubeClient } from '../client.ts';
import { isApiError } from '../errors.ts';
import { failure } from '../failure.ts';
import { textAt, uidOf } from '../objects.ts';
import type { Target } from '../target.ts';
import { untilGone } from '../wait/goals.ts';
import type { Decision } from './steps.ts';

/** Deletes this very object, and never one that has taken its name since. Gives `undefined` if it was already gone. */
export async function deleteObject(
  client: KubeClient,
  target: Target,
  live: Dict,
  options: Dict,
): Promise<Dict | undefined> {
  const guarded = options.preconditions === undefined && uidOf(live) !== '';
  try {
    return await client.delete(target, guarded ? { ...options, preconditions: { uid: uidOf(live) } } : options);
  } catch (error) {
    if (isApiError(error, 409) && error.maybeApplied) return live;
    if (isApiError(error, 409) && guarded && error.message.includes('UID')) return undefined;
    throw failure('Failed to delete object', error);
  }
}

/** With `verify`, a dry run finds out whether the delete is sure to succeed. */
export async function decideDelete(
  client: KubeClient,
  target: Target,
  live: Dict,
  options: Dict,
  verify: boolean,
): Promise<Decision> {
  const goal = untilGone(uidOf(live));
  // Deleting again changes nothing, unless it shortens the grace period or changes what happens to dependents.
  const underWay = textAt(live, 'metadata', 'deletionTimestamp') && Object.keys(options).length === 0;
  if (underWay) return { live, goal };
  const sure =
    verify && (await deleteObject(client, target, live, { ...options, dryRun: ['All'] }).then(Boolean, () => false));
  return { live, goal, write: { action: 'delete', sure, run: () => deleteObject(client, target, live, options) } };
}
