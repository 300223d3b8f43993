/** Check mode's decisions for an object that an earlier task would have created or deleted. */
import { planOf } from '../../plan.ts';
import type { Dict } from '../../values.ts';
import { refusalOf } from '../failure.ts';
import { previewedObject } from '../preview-store.ts';
import { pathOf } from '../target.ts';
import { type CreateOptions, creationBody, decideCreate } from './create.ts';
import { decidePreviewedEdit } from './edit.ts';
import type { Wanted } from './methods.ts';
import type { Decision } from './steps.ts';
import { checkCreatable } from './recreate.ts';
import { mergePatch, threeWayPatch } from './three-way.ts';
import { foldStringData } from './unchanged.ts';

/** Gives `undefined` unless the object is one that check mode would have created. */
export function decidePreviewedPatch({ client, target, definition }: Wanted): Decision | undefined {
  const previewed = target.name && (target.namespace || !target.resource.namespaced) && previewedObject(client, target);
  if (!previewed) return undefined;
  const folded = foldStringData(definition);
  const predicted = mergePatch(previewed, threeWayPatch(folded, folded, previewed));
  return { ...decidePreviewedEdit(client, pathOf(target), previewed, predicted), report: { method: 'update' } };
}

/** `pending` is the real object of that name, if an earlier task would have deleted it. */
export async function previewCreate(wanted: Wanted, how: CreateOptions, pending: Dict | undefined): Promise<Decision> {
  if (pending) {
    const predicted = foldStringData(creationBody(wanted, how));
    await checkCreatable(wanted, predicted, 'Failed to create object');
    return { write: { action: 'create', predicted, run: () => Promise.resolve(predicted) } };
  }
  // Where the server accepts the definition as a whole object, its answer stands for --check, as it does in Ansible.
  try {
    const decision = await decideCreate(wanted, how);
    const prefersPatch = decision.write?.unverified || planOf(wanted.client.context);
    return (prefersPatch && decidePreviewedPatch(wanted)) || decision;
  } catch (error) {
    const partial = refusalOf(error)?.causes.some(({ reason }) => reason === 'FieldValueRequired');
    const patch = partial && decidePreviewedPatch(wanted);
    if (!patch) throw error;
    return patch;
  }
}
