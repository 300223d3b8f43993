/** A small edit of an object that exists: a node's taints or cordon, a workload's pod template. */
import { ModuleError } from '../../errors.ts';
import type { Diff, Gate } from '../../resources.ts';
import type { Dict } from '../../values.ts';
import type { KubeClient } from '../client.ts';
import { isApiError } from '../errors.ts';
import { dictAt, sameJson, liveIdentityOf, versionOf } from '../objects.ts';
import { describeTarget, type Target } from '../target.ts';
import { differingParts } from '../write/compare.ts';

/** Rounds of reading and writing an object that others keep changing. */
const MAX_ROUNDS = 10;

export interface Edit {
  readonly target: Target;
  readonly live: Dict;
  readonly reason: string;
  /** The fields of `spec` to replace, given the object as it is. */
  readonly spec: (live: Dict) => Dict;
  /** JSON patch operations that go with the change. */
  readonly also?: (live: Dict) => Dict[];
}

export interface Edited {
  readonly changed: boolean;
  readonly object: Dict;
  readonly diff?: Diff | undefined;
}

function fieldsToChange(live: Dict, edit: Edit): Dict {
  const current = dictAt(live, 'spec');
  const differing = Object.entries(edit.spec(live)).filter(([name, value]) => !sameJson(current[name] ?? null, value));
  return Object.fromEntries(differing);
}

/** The write names the version that it was made from, so it never undoes what someone else has just done. */
async function write(client: KubeClient, edit: Edit): Promise<Dict> {
  const { target } = edit;
  let live = edit.live;
  for (let round = 1; ; round++) {
    const fields = Object.entries(fieldsToChange(live, edit));
    if (fields.length === 0) return live;
    try {
      return await client.patch(target, 'json', [
        { op: 'replace', path: '/metadata/resourceVersion', value: versionOf(live) },
        ...fields.map(([name, value]) => ({ op: 'add', path: `/spec/${name}`, value })),
        ...(edit.also?.(live) ?? []),
      ]);
    } catch (error) {
      if (!isApiError(error, 409) || round === MAX_ROUNDS) throw error;
    }
    const newer = await client.get(target);
    if (!newer) throw new ModuleError(`${describeTarget(target)} was deleted while it was being changed`);
    live = newer;
  }
}

/** A field set to `null` is removed. */
export async function editSpec(client: KubeClient, gate: Gate, edit: Edit): Promise<Edited> {
  const { live, reason } = edit;
  const resource = client.ref(edit.target);
  await gate.claim(resource, 'patched', liveIdentityOf(live));
  const fields = fieldsToChange(live, edit);
  if (Object.keys(fields).length === 0) return { changed: false, object: live };
  const spec = dictAt(live, 'spec');
  const after = Object.fromEntries(Object.entries({ ...spec, ...fields }).filter(([, value]) => value !== null));
  const diff = differingParts({ spec }, { spec: after });
  const object = await gate.change({ resource, action: 'update', reason, diff }, () => write(client, edit));
  return { changed: true, object, diff };
}
