/** Objects of a release that were deleted or edited since it was deployed. Nothing is rendered, so no secret is made anew. */
import type { KubeClient } from '../k8s/client.ts';
import { isApiError } from '../k8s/errors.ts';
import { dictAt, groupKindOf, nameOf, sameJson, textAt, valueAt, without } from '../k8s/objects.ts';
import type { Target } from '../k8s/target.ts';
import { protectRepeatedKeys } from '../k8s/write/list-safety.ts';
import { mergePatch } from '../k8s/write/three-way.ts';
import { type Dict, dictFrom, dictGet, type Value } from '../values.ts';
import { describeMember, type Member } from './live.ts';
import type { Release } from './release.ts';
import {
  anyBlank,
  asHelmWrites,
  departures,
  differences,
  lacksZero,
  statedFields,
  withoutFilledBlanks,
} from './stated.ts';
import { asDict, formatPath, type Path } from './tree.ts';

export interface Drift extends Member {
  /** The object as a repair would leave it. */
  readonly restored: Dict;
  /** Such as "Deployment web was edited (spec.replicas)". */
  readonly summary: string;
}

const AUTOSCALERS = {
  apiVersion: 'autoscaling/v1',
  kind: 'HorizontalPodAutoscaler',
  plural: 'horizontalpodautoscalers',
  namespaced: true,
};
const FIELDS_NAMED = 3;

async function isAutoscaled(client: KubeClient, { resource, namespace, name }: Target): Promise<boolean> {
  const { items } = await client.list({ resource: AUTOSCALERS, namespace });
  const scaled = items.map((autoscaler) => dictAt(autoscaler, 'spec', 'scaleTargetRef'));
  return scaled.some((ref) => ref.kind === resource.kind && ref.name === name);
}

/** Writes the stated fields back by the method that Helm used, so that its next upgrade still owns them. */
async function restore(
  client: KubeClient,
  { target, wanted: body, live = {} }: Member & { readonly target: Target },
  release: Release,
  dryRun: boolean,
): Promise<Dict> {
  const options = { dryRun, query: { fieldManager: 'helm' }, onWarning: () => {} };
  try {
    return await (release.serverSide
      ? client.patch(target, 'apply', mergePatch({}, body), { ...options, query: { ...options.query, force: true } })
      : client.patch(target, 'strategic-merge', protectRepeatedKeys(body, live), options));
  } catch (error) {
    // A custom resource takes no strategic merge, and neither method can undo a renumbered port.
    if (!isApiError(error, 415, 422, 500)) throw error;
    return client.patch(target, 'merge', body, options);
  }
}

/** A Job that the cluster removes once it has finished is not missing. */
function isMeantToVanish(wanted: Dict): boolean {
  return groupKindOf(wanted) === 'Job.batch' && valueAt(wanted, 'spec', 'ttlSecondsAfterFinished') !== undefined;
}

function content(object: Dict): Dict {
  const metadata = dictAt(object, 'metadata');
  const kept = ['name', 'labels', 'annotations'].map((key): [string, Value] => [key, dictGet(metadata, key) ?? {}]);
  return { ...without(object, 'status'), metadata: dictFrom(kept) };
}

interface Restoration {
  readonly body: Dict;
  readonly restored: Dict;
  readonly fields: readonly Path[];
}

/** Only the server knows that 0.5 is 500m, which zero values it drops, and which list items are the same ones. */
async function forecast(
  client: KubeClient,
  member: Member & { readonly target: Target; readonly live: Dict },
  release: Release,
): Promise<Restoration> {
  const { wanted: body, live } = member;
  try {
    const restored = await restore(client, member, release, true);
    // A controller may have added an annotation between the two requests.
    const fields = differences(content(restored), content(live), [body]);
    return { body, restored, fields: fields.filter((path) => path[0] !== 'metadata' || isStated(body, path)) };
  } catch (error) {
    const fields = departures(body, live);
    if (isApiError(error) && fields.length === 0) return { body, restored: live, fields };
    if (!isApiError(error, 422)) throw error;
    const narrower = asDict(withoutFilledBlanks(body, live, anyBlank));
    if (!sameJson(narrower, body)) return forecast(client, { ...member, wanted: narrower }, release);
    // A refusal to go back shows that an immutable field differs.
    return { body, restored: body, fields };
  }
}

async function inspect(client: KubeClient, member: Member, release: Release): Promise<Drift | undefined> {
  const { wanted, target, live } = member;
  if (!live || !target) {
    if (isMeantToVanish(wanted)) return undefined;
    const what = target ? 'was deleted' : `is missing: the cluster does not serve ${textAt(wanted, 'apiVersion')}`;
    return { ...member, restored: asHelmWrites(wanted, release), summary: `${describeMember(member)} ${what}` };
  }
  let stated = statedFields(wanted, live, release);
  const replicas = valueAt(live, 'spec', 'replicas');
  const rescaled = replicas !== undefined && (valueAt(stated, 'spec', 'replicas') ?? replicas) !== replicas;
  if (rescaled && (await isAutoscaled(client, target))) stated = mergePatch(stated, { spec: { replicas } });
  if (departures(stated, live).length === 0 && !lacksZero(stated, live)) return undefined;
  const { body, restored, fields } = await forecast(client, { target, wanted: stated, live }, release);
  if (fields.length === 0) return undefined;
  const named =
    fields.slice(0, FIELDS_NAMED).map(formatPath).join(', ') + (fields.length > FIELDS_NAMED ? ', ...' : '');
  return {
    ...member,
    wanted: body,
    live: content(live),
    restored: content(restored),
    summary: `${describeMember(member)} was edited (${named})`,
  };
}

function isStated(body: Dict, path: Path): boolean {
  return valueAt(body, ...path.map(String)) !== undefined;
}

export async function findDrift(client: KubeClient, members: readonly Member[], release: Release): Promise<Drift[]> {
  const check = (member: Member): Promise<Drift | undefined> =>
    inspect(client, member, release).catch((error: unknown) => {
      if (!isApiError(error)) throw error;
      client.context.warn(`Could not check ${describeMember(member)} for drift: ${error.message}`);
      return undefined;
    });
  return (await Promise.all(members.map(check))).filter((drift) => drift !== undefined);
}

export async function repairDrift(client: KubeClient, drift: Drift, release: Release): Promise<void> {
  const { wanted, live, restored } = drift;
  const target = drift.target ?? {
    // Its CRD may have been repaired just now. If not, this says that the kind is unknown.
    resource: await client.resolve(textAt(wanted, 'kind') ?? '', textAt(wanted, 'apiVersion')),
    namespace: textAt(wanted, 'metadata', 'namespace') || release.namespace,
    name: nameOf(wanted),
  };
  if (live || release.serverSide)
    await restore(client, { target, wanted: live ? wanted : restored, live }, release, false);
  else await client.create(target, restored, { query: { fieldManager: 'helm' } });
}
