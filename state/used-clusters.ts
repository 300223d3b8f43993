/** The clusters that a run's tasks use, each under the id that the record has for it. */
import type { ClusterRef } from '../module_utils/resources.ts';
import { idsOf, idsOfConnection, matchingClusters, mayBeCluster, mergeClusters, recordCluster } from './cluster-ids.ts';
import { type Identity, keyOf, RELEASE, type StateRecord } from './record.ts';

export class UsedClusters {
  readonly connections = new Map<string, ClusterRef>();
  readonly #record: StateRecord;
  readonly #byConnection = new Map<ClusterRef['settings'], string>();

  constructor(record: StateRecord) {
    this.#record = record;
  }

  async idOf(connection: ClusterRef): Promise<string> {
    const known = this.#byConnection.get(connection.settings);
    if (known !== undefined) return known;
    const ids = await idsOfConnection(connection);
    const matching = matchingClusters(this.#record, ids);
    const cluster = matching.find((each) => this.connections.has(each)) ?? matching.at(-1) ?? ids[0] ?? '';
    recordCluster(this.#record, cluster, connection, ids);
    for (const other of matching) if (other !== cluster) this.#merge(other, cluster);
    this.#byConnection.set(connection.settings, cluster);
    if (!this.connections.has(cluster)) this.connections.set(cluster, connection);
    return cluster;
  }

  /** A live object whose UID is recorded in another cluster shows that the two are one, at different addresses. */
  recognise(identity: Identity, uid: string): void {
    if (identity.kind === RELEASE) return;
    for (const cluster of this.#record.clusters.keys()) {
      if (cluster !== identity.cluster && this.#record.entries.get(keyOf({ ...identity, cluster }))?.uid === uid)
        this.#merge(cluster, identity.cluster);
    }
  }

  /** The run has noted what it named under the ids in use, so those stay. */
  #merge(from: string, into: string): void {
    if (!this.connections.has(from) && mayBeCluster(this.#record, from, idsOf(this.#record, into)))
      mergeClusters(this.#record, from, into);
  }
}
