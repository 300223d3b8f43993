/**
 * A cluster has two kinds of id: the UID of kube-system, and its server with a digest of its CA. An account that is
 * bound to a namespace knows only the second, so the record holds every id that was seen.
 */
import { endpointId } from '../module_utils/k8s/client.ts';
import type { ClusterRef } from '../module_utils/resources.ts';
import { keyOf, type StateRecord } from './record.ts';

const isUid = (id: string): boolean => !id.includes('#');

export function idsOf(record: StateRecord, cluster: string): string[] {
  return [cluster, ...(record.clusters.get(cluster)?.aliases ?? [])];
}

export async function idsOfConnection(connection: ClusterRef): Promise<string[]> {
  return [...new Set([await connection.identify(), endpointId(connection.settings)])];
}

/** False only when both UIDs are known and differ, as for a cluster that was built again at one address. */
export function mayBeCluster(record: StateRecord, cluster: string, ids: readonly string[]): boolean {
  return new Set([...idsOf(record, cluster), ...ids].filter(isUid)).size <= 1;
}

export function isCluster(record: StateRecord, cluster: string, ids: readonly string[]): boolean {
  return mayBeCluster(record, cluster, ids) && idsOf(record, cluster).some((id) => ids.includes(id));
}

/** Makes one of two records of the same cluster. */
export function mergeClusters(record: StateRecord, from: string, into: string): void {
  const address = record.clusters.get(into);
  const aliases = [...new Set([...idsOf(record, into), ...idsOf(record, from)])].slice(1);
  if (address) record.clusters.set(into, { ...address, aliases });
  record.clusters.delete(from);
  const entries = [...record.entries.values()];
  record.entries.clear();
  for (const entry of entries) {
    if (entry.cluster === from) entry.cluster = into;
    const twin = record.entries.get(keyOf(entry));
    if (twin) entry.wantedBy = [...twin.wantedBy, ...entry.wantedBy];
    record.entries.set(keyOf(entry), entry);
  }
}

/** Notes the way to a cluster, and the ids that it showed. */
export function recordCluster(
  record: StateRecord,
  cluster: string,
  connection: ClusterRef,
  ids: readonly string[],
): void {
  const aliases = [...new Set([...idsOf(record, cluster), ...ids])].slice(1);
  // Whatever else was once at this address is there no longer.
  for (const [other, address] of record.clusters) {
    if (!mayBeCluster(record, other, ids))
      record.clusters.set(other, { ...address, aliases: address.aliases?.filter((id) => !ids.includes(id)) });
  }
  const { server, kubeconfig, context } = connection.settings;
  record.clusters.set(cluster, { server, kubeconfig, context, aliases });
}

/** More than one when accounts that knew different ids have each recorded it. */
export function matchingClusters(record: StateRecord, ids: readonly string[]): string[] {
  return [...record.clusters.keys()].filter((cluster) => isCluster(record, cluster, ids));
}
