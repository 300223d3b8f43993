/** An edit that needs its object: one that the cluster has, or that check mode would have created by now. */
import type { Gate } from '../../resources.ts';
import type { Dict } from '../../values.ts';
import type { KubeClient } from '../client.ts';
import { failingAs, notFound, READ_FAILED } from '../failure.ts';
import { isPreviewOnly, previewedObject } from '../preview-store.ts';
import { rereadIfChanging } from '../read-after-write/reads.ts';
import { pathOf, type Target } from '../target.ts';
import { decideEdit, decidePreviewedEdit, type Edit } from './edit.ts';
import type { Decision } from './steps.ts';

export interface ExistingEdit extends Edit {
  /** The edit's effect on a previewed object, which the server cannot tell. */
  predict(object: Dict): Dict;
}

export async function decideExistingEdit(
  client: KubeClient,
  gate: Gate,
  target: Target,
  edit: ExistingEdit,
): Promise<Decision> {
  const subject = { target, intent: 'patched' } as const;
  const read = async (): Promise<Dict | undefined> => rereadIfChanging(client, target, await client.get(target));
  const live = await failingAs(READ_FAILED, async () => {
    const found = isPreviewOnly(client, target.resource) ? undefined : await gate.refresh(client.ref(target), read);
    if (!found && !previewedObject(client, target)) throw notFound(target);
    return found;
  });
  if (live) return { ...(await decideEdit(client, target, live, edit)), subject };
  const previewed = previewedObject(client, target) ?? {};
  return { ...decidePreviewedEdit(client, pathOf(target), previewed, edit.predict(previewed)), subject };
}
