/** What would be lost along with a Namespace or a CRD. */
import { RunbookError } from '../module_utils/errors.ts';
import { isKept } from '../module_utils/helm/uninstall.ts';
import type { KubeClient } from '../module_utils/k8s/client.ts';
import { dictsAt, groupKindOf, groupOf, nameOf, namespaceOf, textAt, uidOf } from '../module_utils/k8s/objects.ts';
import type { ApiResource, GroupVersion } from '../module_utils/k8s/discovery.ts';
import type { Collection } from '../module_utils/k8s/target.ts';
import type { Dict } from '../module_utils/values.ts';
import { findKind } from './live.ts';
import { type StateEntry, RELEASE } from './record.ts';

/** What is being removed in the same deletion. */
export class DeleteSet {
  readonly uids = new Set<string>();
  /** Each as `namespace/name`. */
  readonly releases = new Set<string>();

  add(entry: StateEntry, objects: readonly Dict[]): void {
    for (const object of objects) this.uids.add(uidOf(object));
    if (entry.kind === RELEASE) this.releases.add(`${entry.namespace}/${entry.name}`);
  }

  with(entry: StateEntry, objects: readonly Dict[]): DeleteSet {
    const more = Object.assign(new DeleteSet(), structuredClone(this));
    more.add(entry, objects);
    return more;
  }
}

/** The cluster makes these by itself, and they hold nothing of a user's. */
const BOOKKEEPING_KINDS = ['Event', 'Endpoints', 'Lease'];
const IN_EVERY_NAMESPACE = [
  'ServiceAccount/default',
  'ConfigMap/kube-root-ca.crt',
  'ConfigMap/openshift-service-ca.crt',
];

/** Helm leaves hooks behind. These kinds hold no data, and a release that stays holds its namespace by itself. */
const SPENT_HOOK_KINDS = ['Job', 'Pod', 'ServiceAccount', 'Role', 'RoleBinding'];

const API_SERVICES = {
  apiVersion: 'apiregistration.k8s.io/v1',
  kind: 'APIService',
  plural: 'apiservices',
  namespaced: false,
};

export function describeObject(object: Dict): string {
  return `${textAt(object, 'kind')}/${nameOf(object)}`;
}

function releaseOf(object: Dict): string | undefined {
  const metadata = (...path: string[]): string | undefined => textAt(object, 'metadata', ...path);
  if (metadata('labels', 'owner') === 'helm') return `${namespaceOf(object)}/${metadata('labels', 'name')}`;
  const [namespace, name] = ['namespace', 'name'].map((part) =>
    metadata('annotations', `meta.helm.sh/release-${part}`),
  );
  return name === undefined || isKept(object) ? undefined : `${namespace}/${name}`;
}

function isSpentHook(object: Dict): boolean {
  const isHook = textAt(object, 'metadata', 'annotations', 'helm.sh/hook') !== undefined;
  return isHook && !isKept(object) && SPENT_HOOK_KINDS.includes(textAt(object, 'kind') ?? '');
}

function staying(objects: readonly Dict[], deleting: DeleteSet): Dict[] {
  const known = new Set(objects.map(uidOf));
  const direct = objects.filter(
    (object) =>
      !textAt(object, 'metadata', 'deletionTimestamp') &&
      !deleting.uids.has(uidOf(object)) &&
      !deleting.releases.has(releaseOf(object) ?? ''),
  );
  // A dependent follows its owner, which is judged in its own right if it is here, and has gone already if not.
  const followsOwner = (object: Dict): boolean =>
    dictsAt(object, 'metadata', 'ownerReferences').some(
      ({ uid }) => typeof uid === 'string' && (known.has(uid) || deleting.uids.has(uid)),
    ) ||
    (['Pod', 'ReplicaSet.apps', 'ControllerRevision.apps', 'Job.batch', 'EndpointSlice.discovery.k8s.io'].includes(
      groupKindOf(object),
    ) &&
      dictsAt(object, 'metadata', 'ownerReferences').length > 0);
  return direct.filter((object) => !followsOwner(object));
}

export async function listIfServed(client: KubeClient, collection: Collection, metadataOnly = true): Promise<Dict[]> {
  try {
    return (await client.list(collection, { metadataOnly })).items;
  } catch (error) {
    // Discovery may still list the kind of a CRD that has just been deleted.
    await client.rethrowUnlessMissing(error, collection.resource);
    return [];
  }
}

/** Every kind that can hold something of a user's, in its preferred version. */
export function listableKinds(groups: readonly GroupVersion[]): ApiResource[] {
  const resources = groups
    .toReversed()
    .flatMap((group) => group.resources)
    .filter(
      ({ verbs, kind }) => verbs.includes('list') && verbs.includes('delete') && !BOOKKEEPING_KINDS.includes(kind),
    );
  return [...new Map(resources.map((each) => [`${each.kind}.${groupOf(each.apiVersion)}`, each])).values()];
}

export async function stayingInNamespace(client: KubeClient, namespace: string, deleting: DeleteSet): Promise<Dict[]> {
  const groups = await client.groups();
  for (const { apiVersion } of groups.filter(({ stale }) => stale)) {
    // An API that goes in this deletion, or has gone, takes its objects with it.
    const service = await client.get({ resource: API_SERVICES, name: apiVersion.split('/').reverse().join('.') });
    if (service && staying([service], deleting).length > 0)
      throw new RunbookError(`its contents cannot be listed while the API ${apiVersion} is unavailable`);
  }
  const kinds = listableKinds(groups).filter(({ namespaced }) => namespaced);
  const lists = await Promise.all(kinds.map((resource) => listIfServed(client, { resource, namespace })));
  return staying(lists.flat(), deleting).filter(
    (object) => !IN_EVERY_NAMESPACE.includes(describeObject(object)) && !isSpentHook(object),
  );
}

export async function stayingInstances(client: KubeClient, crd: Dict, deleting: DeleteSet): Promise<Dict[]> {
  const version = dictsAt(crd, 'spec', 'versions').find(({ served }) => served);
  if (!version) throw new RunbookError('its objects cannot be listed, as it serves no version');
  const apiVersion = `${textAt(crd, 'spec', 'group')}/${textAt(version, 'name')}`;
  const resource = await findKind(client, { apiVersion, kind: textAt(crd, 'spec', 'names', 'kind') ?? '' });
  return resource ? staying((await client.list({ resource }, { metadataOnly: true })).items, deleting) : [];
}
