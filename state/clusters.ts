import { RunbookError } from '../module_utils/errors.ts';
import { connect, KubeClient } from '../module_utils/k8s/client.ts';
import { isApiError } from '../module_utils/k8s/errors.ts';
import { openSession } from '../module_utils/k8s/session.ts';
import { authSpec } from '../module_utils/k8s/spec.ts';
import type { RunContext } from '../module_utils/module.ts';
import type { ClusterRef } from '../module_utils/resources.ts';
import { validateArguments } from '../module_utils/spec/validate.ts';
import { idsOfConnection, isCluster, mayBeCluster } from './cluster-ids.ts';
import { readLive } from './live.ts';
import { type ClusterAddress, clusterLabel, RELEASE, type StateRecord } from './record.ts';

/** Connects as a task with these options would, the K8S_AUTH_ variables included. */
export function connectByDefault(
  context: RunContext,
  options: Partial<Omit<ClusterAddress, 'server'>> = {},
): KubeClient {
  const args = { kubeconfig: options.kubeconfig ? [...options.kubeconfig] : null, context: options.context ?? null };
  return connect(validateArguments({ name: 'state', spec: authSpec }, args, context), context);
}

/** How many of a cluster's objects are looked for, to recognise it under an id that is new. */
const PROBES = 5;

/** Finds a way to each recorded cluster, and proves that it leads to that cluster and no other. */
export class Clusters {
  readonly #record: StateRecord;
  readonly #context: RunContext;
  readonly #used: ReadonlyMap<string, ClusterRef>;
  readonly #clients = new Map<string, Promise<KubeClient>>();

  /** `used` are the connections that this run's tasks made. */
  constructor(record: StateRecord, context: RunContext, used: ReadonlyMap<string, ClusterRef> = new Map()) {
    this.#record = record;
    this.#context = context;
    this.#used = used;
  }

  reach(id: string): Promise<KubeClient> {
    // A failure is kept too, so that a dead cluster costs one timeout and not one for each entry.
    const client = this.#clients.get(id) ?? this.#find(id);
    this.#clients.set(id, client);
    return client;
  }

  async #leadsTo(client: KubeClient, id: string): Promise<boolean> {
    const ids = await idsOfConnection(client.cluster);
    if (isCluster(this.#record, id, ids)) return true;
    if (!mayBeCluster(this.#record, id, ids)) return false;
    // A job inside a cluster and a person outside use different addresses, but see the same UIDs.
    const objects = [...this.#record.entries.values()].filter(
      ({ cluster, kind, uid }) => cluster === id && kind !== RELEASE && uid !== undefined,
    );
    for (const entry of objects.slice(-PROBES)) {
      const live = await readLive(client, entry).catch((error: unknown) => {
        if (!isApiError(error, 403)) throw error;
      });
      if (live && live.identity.uid === entry.uid) return true;
    }
    return false;
  }

  async #find(id: string): Promise<KubeClient> {
    const context = this.#context;
    const used = this.#used.get(id);
    if (used) return new KubeClient(openSession(used.settings, context), context);
    const address = this.#record.clusters.get(id);
    const faults = new Set<string>();
    for (const options of [address, { context: address?.context }, {}]) {
      try {
        const client = connectByDefault(context, options);
        if (await this.#leadsTo(client, id)) return client;
        faults.add(`${client.settings.server} is another cluster`);
      } catch (error) {
        if (!(error instanceof RunbookError) || context.signal.aborted) throw error;
        faults.add(error.message);
      }
    }
    throw new RunbookError(
      `its cluster ${clusterLabel(id)}, last seen at ${address?.server}, was not reached: ${[...faults][0]}`,
      {
        hint: 'Point KUBECONFIG or the K8S_AUTH_ variables at it. If it is gone for good, use `runbook state forget`.',
      },
    );
  }
}
