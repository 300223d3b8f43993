import { RunbookError } from '../module_utils/errors.ts';
import { listWorkloads, whyNotReady } from '../module_utils/helm/live.ts';
import type { ResourceStatus } from '../events/types.ts';
import type { Clusters } from './clusters.ts';
import { readLive } from './live.ts';
import { isRecorded } from './ownership.ts';
import type { StateEntry } from './record.ts';

export type Health = Omit<ResourceStatus, 'resource'>;

/** How a recorded resource is doing in its cluster now. */
export async function standingOf(entry: StateEntry, lineage: string, clusters: Clusters): Promise<Health> {
  try {
    const live = await readLive(await clusters.reach(entry.cluster), entry);
    if (!live) return { state: 'missing' };
    if (!isRecorded(entry, live.identity, lineage)) return { state: 'missing', reason: 'another has its name now' };
    if ('object' in live) {
      const reason = await whyNotReady(live.client, live.object);
      return { state: reason === undefined ? 'ready' : 'not_ready', reason };
    }
    const { status, revision, chart } = live.release;
    const workloads = await listWorkloads(live.client, live.release);
    const ready = status === 'deployed' && workloads.every((workload) => workload.ready);
    return {
      state: ready ? 'ready' : 'not_ready',
      reason: `${status}, revision ${revision} of ${chart.name}-${chart.version}`,
      workloads,
    };
  } catch (error) {
    if (!(error instanceof RunbookError)) throw error;
    return { state: 'unknown', reason: error.message };
  }
}
