import { RunbookError } from '../errors.ts';
import { groupKindOf } from '../k8s/objects.ts';
import type { Operation } from '../resources.ts';
import type { Dict } from '../values.ts';
import { describeMember, isWorkload, readMembers, whyNotReady } from './live.ts';
import { hooksOf, objectsOf } from './manifest.ts';
import { type Release, readRelease } from './release.ts';
import type { Site } from './site.ts';

/** Helm does the waiting. This is only how often we look at what it waits for. */
const FIRST_LOOK_MS = 500;
const LOOK_EVERY_MS = 2000;

async function obstacles({ client }: Site, release: Release, waits: boolean): Promise<string[]> {
  const isKind = (kind: string) => (object: Dict) => groupKindOf(object) === kind;
  const objects = waits ? objectsOf(release) : [];
  const awaited = [
    ...hooksOf(release).filter(isKind('Job.batch')),
    ...objects.filter(isWorkload),
    ...objects.filter(isKind('PersistentVolumeClaim')),
  ];
  // What does not exist yet is waiting for a hook, which says more.
  const members = (await readMembers(client, awaited, release.namespace)).filter(({ live }) => live);
  const reasons = await Promise.all(members.map(({ live }) => whyNotReady(client, live)));
  return members.flatMap((member, index) => (reasons[index] ? [`${describeMember(member)} (${reasons[index]})`] : []));
}

export interface Follower {
  /** Stops looking, and gives what was not ready at the last look. After a rollback nothing else remembers it. */
  stop(): Promise<string[]>;
}

/** Tells the operation of the new revision as soon as helm has stored it, and then of what is not ready. */
export function followRollout(site: Site, revision: number, waits: boolean, operation: Operation): Follower {
  const { clock } = site.client.context;
  const stopping = new AbortController();
  let unready: string[] = [];
  let release: Release | undefined;
  const look = async (): Promise<void> => {
    if (!release) {
      const newest = await readRelease(site);
      if (newest?.revision !== revision) return;
      release = newest;
      await operation.written({ uid: release.firstDeployed });
    }
    unready = await obstacles(site, release, waits);
    if (unready.length > 0) operation.waiting(`not ready: ${unready.join(', ')}`);
  };
  const follow = async (): Promise<void> => {
    for (let pause = FIRST_LOOK_MS; ; pause = release ? LOOK_EVERY_MS : FIRST_LOOK_MS) {
      await clock.sleep(pause, stopping.signal);
      await look().catch((error: unknown) => {
        if (!(error instanceof RunbookError)) throw error;
      });
    }
  };
  // It ends by being stopped or interrupted, and helm's own outcome is the one that counts.
  const following = follow().catch(() => {});
  return {
    async stop() {
      stopping.abort();
      await following;
      return unready;
    },
  };
}
