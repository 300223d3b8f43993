/** What would go with an object through owner references, and what would be left without it. */
import type { KubeClient } from '../module_utils/k8s/client.ts';
import type { ApiResource } from '../module_utils/k8s/discovery.ts';
import { isApiError } from '../module_utils/k8s/errors.ts';
import { dictsAt, groupKindOf, groupOf, nameOf, namespaceOf, textAt, uidOf } from '../module_utils/k8s/objects.ts';
import type { Dict } from '../module_utils/values.ts';
import { type DeleteSet, listableKinds, listIfServed } from './contents.ts';
import { isWorkloadKind, USED_KINDS, uses } from './pod-references.ts';

export const PVC = 'PersistentVolumeClaim';

interface Snapshot {
  readonly objects: readonly Dict[];
  readonly byOwner: ReadonlyMap<string, readonly Dict[]>;
  readonly uids: ReadonlySet<string>;
  /** Each `Kind.group` of which every object is here. */
  readonly kinds: ReadonlySet<string>;
}

/** A long series of deletions looks again this often. */
const SNAPSHOT_MS = 10_000;

const ownersOf = (object: Dict): Dict[] => dictsAt(object, 'metadata', 'ownerReferences');
const ownerUid = (reference: Dict): string => textAt(reference, 'uid') ?? '';
const kindOf = ({ kind, apiVersion }: ApiResource): string => groupKindOf({ kind, apiVersion });

function isCustom(object: Dict): boolean {
  const group = groupOf(textAt(object, 'apiVersion') ?? '');
  return group.includes('.') && !group.endsWith('.k8s.io');
}

async function takeSnapshot(client: KubeClient, namespace: string | undefined, only?: string): Promise<Snapshot> {
  const resources = listableKinds(await client.groups()).filter(
    (resource) => (resource.namespaced || !namespace) && (only === undefined || kindOf(resource) === only),
  );
  const kinds = new Set<string>();
  const list = async (resource: ApiResource): Promise<Dict[]> => {
    const kind = kindOf(resource);
    try {
      const items = await listIfServed(client, { resource, namespace }, !(namespace && isWorkloadKind(kind)));
      kinds.add(kind);
      return items;
    } catch (error) {
      // An account with few rights must still be able to delete, and another API's fault must not stop it.
      const isNeeded = kind === PVC || isWorkloadKind(kind);
      if (!isApiError(error) || (isNeeded && error.status !== 403)) throw error;
      if (kind === PVC || kind === 'Pod') {
        const place = namespace ?? 'the cluster';
        client.context.warn(
          `This account may not list ${resource.plural} in ${place}, so deletions are not checked against them.`,
        );
      }
      return [];
    }
  };
  const objects = (await Promise.all(resources.map(list))).flat();
  const byOwner = new Map<string, Dict[]>();
  for (const object of objects) {
    for (const uid of ownersOf(object).map(ownerUid)) byOwner.set(uid, [...(byOwner.get(uid) ?? []), object]);
  }
  return { objects, byOwner, uids: new Set(objects.map(uidOf)), kinds };
}

/** Whether the cluster will collect an object, since all of its owners go or have gone. */
function isCollected(object: Dict, snapshot: Snapshot, goes: (uid: string) => boolean, depth = 0): boolean {
  const owners = ownersOf(object);
  const ownerGoes = (reference: Dict): boolean => {
    const uid = ownerUid(reference);
    if (goes(uid)) return true;
    if (!snapshot.uids.has(uid)) return snapshot.kinds.has(groupKindOf(reference));
    const owner = snapshot.objects.find((each) => uidOf(each) === uid) ?? {};
    return isCollected(owner, snapshot, goes, depth + 1);
  };
  // Owner references may form a ring.
  return owners.length > 0 && depth < 10 && owners.every(ownerGoes);
}

export class Dependents {
  readonly #snapshots = new Map<KubeClient, Map<string, { time: number; snapshot: Promise<Snapshot> }>>();

  /** What the cluster would delete after `object`, at any depth. */
  async ownedBy(client: KubeClient, object: Dict, deleting: DeleteSet): Promise<Dict[]> {
    const namespace = namespaceOf(object);
    // Listing a whole cluster is slow, and of the cluster-wide kinds only operators' own tend to own anything.
    const snapshot = await this.#snapshot(client, namespace, namespace || isCustom(object) ? undefined : PVC);
    const goes = (uid: string): boolean => uid === uidOf(object) || deleting.uids.has(uid);
    const found = new Set([object]);
    for (const owner of found) {
      for (const dependent of snapshot.byOwner.get(uidOf(owner)) ?? []) {
        if (!goes(uidOf(dependent)) && isCollected(dependent, snapshot, goes)) found.add(dependent);
      }
    }
    return [...found].slice(1);
  }

  /** The pods and workloads that stay, and that mount or name `object`. */
  async usersOf(client: KubeClient, object: Dict, deleting: DeleteSet): Promise<Dict[]> {
    const kind = groupKindOf(object);
    if (!USED_KINDS.includes(kind)) return [];
    const snapshot = await this.#snapshot(client, namespaceOf(object));
    const goes = (uid: string): boolean => deleting.uids.has(uid);
    return snapshot.objects.filter(
      (user) => uses(user, kind, nameOf(object)) && !goes(uidOf(user)) && !isCollected(user, snapshot, goes),
    );
  }

  #snapshot(client: KubeClient, namespace: string | undefined, only?: string): Promise<Snapshot> {
    const ofCluster = this.#snapshots.get(client) ?? new Map<string, { time: number; snapshot: Promise<Snapshot> }>();
    this.#snapshots.set(client, ofCluster);
    const key = `${namespace ?? ''}/${only ?? ''}`;
    const time = client.context.clock.now();
    const known = ofCluster.get(key);
    if (known && time - known.time < SNAPSHOT_MS) return known.snapshot;
    const snapshot = takeSnapshot(client, namespace, only);
    ofCluster.set(key, { time, snapshot });
    return snapshot;
  }
}
