/** The addresses that a user types: `Kind/namespace/name`, `Kind/name` or `release/namespace/name`. */
import { RunbookError } from '../module_utils/errors.ts';
import type { KubeClient } from '../module_utils/k8s/client.ts';
import { groupOf } from '../module_utils/k8s/objects.ts';
import { didYouMean } from '../module_utils/suggest.ts';
import { readLive } from './live.ts';
import {
  addressText,
  clusterLabel,
  type StateEntry,
  type Identity,
  keyOf,
  RELEASE,
  type StateRecord,
} from './record.ts';
import type { Store } from './store.ts';
import { UsedClusters } from './used-clusters.ts';

function kindNames({ kind, apiVersion }: Pick<Identity, 'kind' | 'apiVersion'>): string[] {
  return [kind, `${kind}.${groupOf(apiVersion)}`].map((name) => name.toLowerCase());
}

export interface ClusterChoice {
  readonly context?: string | undefined;
  readonly cluster?: string | undefined;
}

/** The entries that addresses name, in the record's order. */
export function selectEntries(record: StateRecord, addresses: readonly string[], choice: ClusterChoice): StateEntry[] {
  const entries = [...record.entries.values()].filter(
    ({ cluster }) =>
      (choice.context === undefined || record.clusters.get(cluster)?.context === choice.context) &&
      (choice.cluster === undefined || [cluster, clusterLabel(cluster)].includes(choice.cluster)),
  );
  if (addresses.length === 0) return entries;
  const chosen = addresses.map((address) => {
    const [kind = '', ...rest] = address.split('/');
    const [found, other] = entries.filter(
      (entry) =>
        kindNames(entry).includes(kind.toLowerCase()) && addressText(entry) === [entry.kind, ...rest].join('/'),
    );
    if (found && !other) return found;
    if (found) {
      throw new RunbookError(`${address} names several entries`, {
        hint: 'Add --cluster ID, as `runbook state list` shows it, or write the kind as Kind.group.',
      });
    }
    throw new RunbookError(`${address} is not in the state`, {
      hint: didYouMean(address, entries.map(addressText)) ?? 'See the addresses with `runbook state list`.',
    });
  });
  return entries.filter((entry) => chosen.includes(entry));
}

const shellWord = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;

/** The command that deletes one entry. */
export function deleteCommand({ record, backend }: Store, entry: StateEntry): string {
  const cluster = record.clusters.size > 1 ? ['--cluster', clusterLabel(entry.cluster)] : [];
  const allow =
    entry.kind === 'PersistentVolumeClaim'
      ? ['--allow', 'PVC']
      : entry.kind === 'PersistentVolume'
        ? ['--allow', 'PV']
        : [];
  return ['runbook', 'delete', addressText(entry), '--state', backend.location, ...cluster, ...allow]
    .map(shellWord)
    .join(' ');
}

async function identify(client: KubeClient, cluster: string, address: string): Promise<Identity> {
  const [kind = '', ...rest] = address.split('/');
  const served = kind === RELEASE ? [] : (await client.groups()).flatMap(({ resources }) => resources);
  const resource =
    kind === RELEASE
      ? { apiVersion: '', kind, namespaced: true }
      : served.find((each) => kindNames(each).includes(kind.toLowerCase()));
  if (!resource)
    throw new RunbookError(`The cluster has no kind '${kind}'`, {
      hint: didYouMean(
        kind,
        served.map((each) => each.kind),
      ),
    });
  if (rest.length !== (resource.namespaced ? 2 : 1)) {
    throw new RunbookError(`'${address}' is not an address`, {
      hint: `Write ${kind}/${resource.namespaced ? 'NAMESPACE/' : ''}NAME.`,
    });
  }
  return {
    cluster,
    apiVersion: resource.apiVersion,
    kind: resource.kind,
    namespace: rest.at(-2),
    name: rest.at(-1) ?? '',
  };
}

/** Records a live resource as runbook's to delete, with no task that wants it. The cluster is only read. */
export async function adopt(record: StateRecord, client: KubeClient, address: string): Promise<StateEntry> {
  const cluster = await new UsedClusters(record).idOf(client.cluster);
  const identity = await identify(client, cluster, address);
  const live = await readLive(client, identity);
  if (!live) throw new RunbookError(`${address} does not exist in the cluster at ${client.settings.server}`);
  if (![undefined, record.lineage].includes(live.identity.owner)) {
    client.context.warn(`${address} was created under another state. Forget it there, or both may delete it.`);
  }
  const entry: StateEntry = { ...identity, status: 'adopted', uid: live.identity.uid, wantedBy: [] };
  record.entries.set(keyOf(entry), entry);
  return entry;
}
