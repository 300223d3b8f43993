/** Objects of a release that were deleted or edited since it was deployed. Nothing is rendered, so no secret is made anew. */
import type { KubeClient } from '../k8s/client.ts';
import { isApiError } from '../k8s/errors.ts';
import { dictAt, groupKindOf, nameOf, textAt, valueAt, withMetadata, without } from '../k8s/objects.ts';
import type { Target } from '../k8s/target.ts';
import { protectRepeatedKeys } from '../k8s/write/list-safety.ts';
import { foldStringData } from '../k8s/write/unchanged.ts';
import { type Dict, dictFrom, dictGet, isDict, type Value } from '../values.ts';
import { describeMember, type Member } from './live.ts';
import type { Release } from './release.ts';
import { asDict, asList, canonical, formatPath, type Path } from './tree.ts';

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

/** Where `live` does not hold what `wanted` states. The server drops zero values, so an absent field equals one. */
export function departures(wanted: Value, live: Value | undefined, path: Path = []): Path[] {
  if (isDict(wanted)) {
    return Object.entries(wanted).flatMap(([key, item]) => departures(item, valueAt(live, key), [...path, key]));
  }
  if (Array.isArray(wanted)) {
    const items = asList(live);
    if (items.length !== wanted.length) return [path];
    return wanted.flatMap((item, index) => departures(item, items[index], [...path, index]));
  }
  const same = live === undefined ? !wanted : wanted === null || canonical(wanted) === canonical(live);
  return same ? [] : [path];
}

function isBlank(key: string, value: Value): boolean {
  const isEmpty = Array.isArray(value) ? value.length === 0 : value === '' && key !== 'value';
  // A webhook starts as Ignore, and its server or a hook sets Fail once it answers.
  const isProvisional = key === 'caBundle' || (key === 'failurePolicy' && value === 'Ignore');
  return isEmpty || isProvisional || (key === 'nodePort' && value === 0);
}

/** Charts leave blanks for others to fill: a CA bundle, a cluster IP, an aggregated role's rules. Those filled are left out. */
function withoutFilledBlanks(wanted: Value, live: Value | undefined): Value {
  if (Array.isArray(wanted)) return wanted.map((item, index) => withoutFilledBlanks(item, asList(live)[index]));
  if (!isDict(wanted)) return wanted;
  const kept = Object.entries(wanted).filter(
    ([key, value]) => value !== null && !(isBlank(key, value) && departures(value, valueAt(live, key)).length > 0),
  );
  return dictFrom(kept.map(([key, value]) => [key, withoutFilledBlanks(value, valueAt(live, key))]));
}

/** The object as Helm sends it, with the marks by which Helm knows it for its own. */
function asHelmWrites(wanted: Dict, release: Release): Dict {
  const marked = withMetadata(without(wanted, 'status'), {
    labels: { ...dictAt(wanted, 'metadata', 'labels'), 'app.kubernetes.io/managed-by': 'Helm' },
    annotations: {
      ...dictAt(wanted, 'metadata', 'annotations'),
      'meta.helm.sh/release-name': release.name,
      'meta.helm.sh/release-namespace': release.namespace,
    },
  });
  return foldStringData(marked);
}

/** The fields that the release has a say in. */
function stated(wanted: Dict, live: Dict, release: Release): Dict {
  const object = asDict(withoutFilledBlanks(asHelmWrites(wanted, release), live));
  const fields: Dict = { ...object, metadata: without(dictAt(object, 'metadata'), 'namespace') };
  // In a ConfigMap, an empty text is a setting like any other.
  const isSettings = groupKindOf(wanted) === 'ConfigMap' && isDict(wanted.data);
  const settings = Object.entries(dictAt(wanted, 'data')).filter(([, value]) => value !== null);
  return isSettings ? { ...fields, data: dictFrom(settings) } : fields;
}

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
      ? client.patch(target, 'apply', body, { ...options, query: { ...options.query, force: true } })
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

async function inspect(client: KubeClient, member: Member, release: Release): Promise<Drift | undefined> {
  const { wanted, target, live } = member;
  if (!live || !target) {
    if (isMeantToVanish(wanted)) return undefined;
    const what = target ? 'was deleted' : `is missing: the cluster does not serve ${textAt(wanted, 'apiVersion')}`;
    return { ...member, restored: asHelmWrites(wanted, release), summary: `${describeMember(member)} ${what}` };
  }
  let body = stated(wanted, live, release);
  const replicas = valueAt(live, 'spec', 'replicas');
  const rescaled = replicas !== undefined && (valueAt(body, 'spec', 'replicas') ?? replicas) !== replicas;
  if (rescaled && (await isAutoscaled(client, target))) body = { ...body, spec: { ...dictAt(body, 'spec'), replicas } };
  if (departures(body, live).length === 0) return undefined;
  // Only the server knows that 0.5 is 500m, and which list items are the same ones.
  const restored = await restore(client, { target, wanted: body, live }, release, true).catch((error: unknown) => {
    // A refusal to go back shows that an immutable field differs.
    if (isApiError(error, 422)) return body;
    throw error;
  });
  // A controller may have added an annotation between the two requests.
  const fields = departures(content(restored), live).filter((path) => path[0] !== 'metadata' || isStated(body, path));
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
