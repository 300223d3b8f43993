/** `recreate: true`: delete and create again, when only an immutable field stands in the way. */
import { errorMessage, ModuleError } from '../../errors.ts';
import type { Dict } from '../../values.ts';
import { isNameTaken } from '../errors.ts';
import { failure, immutableFields, refusalOf } from '../failure.ts';
import { CRD } from '../preview-store.ts';
import { groupKindOf, liveIdentityOf, uidOf } from '../objects.ts';
import { describeTarget } from '../target.ts';
import { untilGone } from '../wait/goals.ts';
import { waitFor } from '../wait/wait.ts';
import { type CreateOptions, creationBody, sendCreation } from './create.ts';
import type { Wanted } from './methods.ts';
import type { Decision } from './steps.ts';
import { deleteObject } from './remove.ts';
import { foldStringData } from './unchanged.ts';

/** Deleting one of these takes data or other objects with it. */
const NEVER_RECREATED = new Set(['PersistentVolumeClaim', 'PersistentVolume', 'Namespace', CRD]);

/** The name is checked last, so a dry run that fails only on it has passed validation and admission. */
export async function checkCreatable({ client, target }: Wanted, body: Dict, lead: string): Promise<void> {
  await client.create(target, body, { dryRun: true }).catch((error: unknown) => {
    if (isNameTaken(error)) return;
    throw failure(lead, error);
  });
}

/** Takes the failure of an update, and throws it again unless it is about immutable fields alone. */
export async function decideRecreate(
  wanted: Wanted,
  live: Dict,
  error: unknown,
  how: CreateOptions & { readonly timeoutSeconds: number },
): Promise<Decision> {
  const { client, target } = wanted;
  const fields = immutableFields(refusalOf(error));
  if (fields.length === 0) throw error;
  if (NEVER_RECREATED.has(groupKindOf(live))) {
    throw new ModuleError(errorMessage(error), {
      cause: error,
      hint: `A ${target.resource.kind} is never recreated, as its data would be lost. Delete it yourself if you mean to.`,
      result: { reason: refusalOf(error)?.phrase },
    });
  }
  // An object that was not ours does not become ours by being replaced.
  const body = creationBody(wanted, { ...how, owner: liveIdentityOf(live).owner });
  await checkCreatable(wanted, body, `${describeTarget(target)} was not recreated, as the new object would be refused`);

  async function run(): Promise<Dict> {
    if (client.context.checkMode) return foldStringData(body);
    await deleteObject(client, target, live, { propagationPolicy: 'Background' });
    const halfDone = (why: string, cause?: unknown): ModuleError =>
      new ModuleError(`${describeTarget(target)} was deleted, and not created again: ${why}`, {
        cause,
        result: { changed: true },
      });
    const gone = await waitFor(client, { target, goal: untilGone(uidOf(live)) }, how);
    if (gone.state !== 'ready') throw halfDone(gone.reason);
    return sendCreation(wanted, body, how).catch((cause: unknown) => {
      throw halfDone(errorMessage(failure('Failed to create object', cause)), cause);
    });
  }
  return { live, write: { action: 'replace', reason: `${fields.join(', ')} cannot change`, run } };
}
