import type { LiveIdentity } from '../module_utils/resources.ts';
import { type StateEntry, RELEASE } from './record.ts';

/** Helm stamps a release with this machine's clock, once it has loaded and rendered the chart. */
const INSTALL_START_MS = { earliest: -1000, latest: 120_000 };

/** Whether the live resource is the one that the entry stands for, and not another of the same name. */
export function isRecorded(entry: StateEntry, live: LiveIdentity, lineage: string): boolean {
  if (entry.status !== 'pending') return entry.uid === live.uid;
  if (entry.kind !== RELEASE) return live.owner === lineage;
  const delay = Date.parse(live.uid) - Date.parse(entry.since ?? '');
  return delay >= INSTALL_START_MS.earliest && delay <= INSTALL_START_MS.latest;
}

export function confirm(entry: StateEntry, { uid }: LiveIdentity): StateEntry {
  const status = entry.status === 'adopted' ? 'adopted' : 'created';
  return Object.assign(entry, { status, uid, since: undefined, generated: undefined });
}
