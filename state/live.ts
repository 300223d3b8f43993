/** What the cluster has now in the place of an entry, and whether that is the thing that was recorded. */
import { type Release, readRelease } from '../module_utils/helm/release.ts';
import { kubeconfigOf, type Site, withSite } from '../module_utils/helm/site.ts';
import { parseJson } from '../module_utils/json.ts';
import type { KubeClient } from '../module_utils/k8s/client.ts';
import type { ApiResource } from '../module_utils/k8s/discovery.ts';
import { RunbookError } from '../module_utils/errors.ts';
import { groupOf, nameOf, liveIdentityOf } from '../module_utils/k8s/objects.ts';
import type { Target } from '../module_utils/k8s/target.ts';
import type { ResourceRef, LiveIdentity } from '../module_utils/resources.ts';
import type { Dict } from '../module_utils/values.ts';
import type { Clusters } from './clusters.ts';
import { confirm, isRecorded } from './ownership.ts';
import { type StateEntry, type Identity, keyOf, RELEASE, type StateRecord } from './record.ts';

interface Found {
  readonly client: KubeClient;
  readonly ref: ResourceRef;
  readonly identity: LiveIdentity;
}

export type LiveObject = Found & { readonly target: Target; readonly object: Dict };
export type Live = LiveObject | (Found & { readonly release: Release });

const READS_AT_ONCE = 16;

/** Gives each entry in order with its read, which starts together with those of its neighbours. */
export function* readAhead<T>(
  entries: readonly StateEntry[],
  read: (entry: StateEntry) => Promise<T>,
): Generator<readonly [StateEntry, Promise<T>]> {
  for (let start = 0; start < entries.length; start += READS_AT_ONCE) {
    const started = entries.slice(start, start + READS_AT_ONCE).map((entry) => [entry, read(entry)] as const);
    // A failure is met in its turn.
    for (const [, reading] of started) reading.catch(() => {});
    yield* started;
  }
}

/** Helm is given the very connection that was proved to lead to the entry's cluster. */
export function withRelease<T>(
  client: KubeClient,
  { name, namespace = '' }: Pick<Identity, 'name' | 'namespace'>,
  use: (site: Site) => Promise<T>,
): Promise<T> {
  const env = Object.fromEntries(
    Object.entries(client.context.env).filter(([variable]) => !variable.startsWith('HELM_KUBE')),
  );
  const kubeconfig = parseJson(kubeconfigOf(client.settings));
  return withSite({ release_name: name, release_namespace: namespace, kubeconfig }, { ...client.context, env }, use);
}

/** In any version that its group serves today. `undefined` only when no version has the kind. */
export async function findKind(
  client: KubeClient,
  { apiVersion, kind }: Pick<Identity, 'apiVersion' | 'kind'>,
): Promise<ApiResource | undefined> {
  const recorded = await client.find(kind, apiVersion);
  if (recorded && groupOf(recorded.apiVersion) === groupOf(apiVersion)) return recorded;
  const versions = (await client.groups()).filter((group) => groupOf(group.apiVersion) === groupOf(apiVersion));
  if (versions.some(({ stale }) => stale)) throw new RunbookError(`the API ${groupOf(apiVersion)} is unavailable`);
  return versions.flatMap(({ resources }) => resources).find((resource) => resource.kind === kind);
}

/** `undefined` only when the right cluster says that there is none. */
export async function readLive(client: KubeClient, identity: Identity): Promise<Live | undefined> {
  if (identity.kind === RELEASE) {
    return withRelease(client, identity, async (site) => {
      const release = await readRelease(site);
      if (!release || release.status === 'uninstalled') return undefined;
      return { client, ref: site.ref, identity: { uid: release.firstDeployed }, release };
    });
  }
  const resource = await findKind(client, identity);
  const target = resource && { resource, namespace: identity.namespace, name: identity.name };
  const object = target && (await client.get(target));
  return object && { client, ref: client.ref(target), identity: liveIdentityOf(object), target, object };
}

async function findGenerated(client: KubeClient, entry: StateEntry, record: StateRecord): Promise<StateEntry[]> {
  const resource = await findKind(client, entry);
  const { items } = resource
    ? await client.list({ resource, namespace: entry.namespace }, { metadataOnly: true })
    : { items: [] };
  return items
    .filter(
      (object) => liveIdentityOf(object).owner === record.lineage && nameOf(object).startsWith(entry.name.slice(0, 58)),
    )
    .map((object) => confirm({ ...entry, name: nameOf(object), wantedBy: [...entry.wantedBy] }, liveIdentityOf(object)))
    .filter((found) => !record.entries.has(keyOf(found)));
}

/** Learns how each unanswered create ended. One whose cluster cannot be asked stays pending. */
export async function settlePending(record: StateRecord, clusters: Clusters): Promise<void> {
  const settle = async (entry: StateEntry): Promise<void> => {
    const client = await clusters.reach(entry.cluster);
    const live = entry.generated ? undefined : await readLive(client, entry);
    for (const found of entry.generated ? await findGenerated(client, entry, record) : [])
      record.entries.set(keyOf(found), found);
    if (live && isRecorded(entry, live.identity, record.lineage)) confirm(entry, live.identity);
    else record.entries.delete(keyOf(entry));
  };
  const pending = [...record.entries.values()].filter(({ status }) => status === 'pending');
  for (const [, settling] of readAhead(pending, settle)) {
    await settling.catch((error: unknown) => {
      if (!(error instanceof RunbookError)) throw error;
    });
  }
}
