import { RunbookError } from '../errors.ts';
import { dictAt, dictsAt, groupKindOf, numberAt, sameJson, textAt, valueAt } from '../k8s/objects.ts';
import { explainPods } from '../k8s/wait/pods.ts';
import type { Operation } from '../resources.ts';
import type { Dict, Value } from '../values.ts';
import { describeMember, isWorkload, type Member, readMembers, whyNotReady } from './live.ts';
import { hooksOf, objectsOf } from './manifest.ts';
import { type Release, readRelease } from './release.ts';
import type { Site } from './site.ts';

/** Helm does the waiting. This is only how often we look at what it waits for. */
const FIRST_LOOK_MS = 500;
const LOOK_EVERY_MS = 2000;

/** What helm waits for, besides hooks. */
export interface Waits {
  readonly workloads: boolean;
  readonly jobs: boolean;
}

async function awaitedMembers({ client }: Site, release: Release, waits: Waits): Promise<Member[]> {
  const isKind = (kind: string) => (object: Dict) => groupKindOf(object) === kind;
  const objects = waits.workloads ? objectsOf(release) : [];
  const awaited = [
    ...hooksOf(release).filter(isKind('Job.batch')),
    ...objects.filter(isWorkload),
    ...objects.filter(isKind('PersistentVolumeClaim')),
    ...(waits.jobs ? objects.filter(isKind('Job.batch')) : []),
  ];
  // What does not exist yet is waiting for a hook, which says more.
  return (await readMembers(client, awaited, release.namespace)).filter(({ live }) => live);
}

/** Helm does not wait for the pods that a strategy lets be unavailable or old. */
function needsNewPod(workload: Dict): boolean {
  const spec = dictAt(workload, 'spec');
  if (workload.kind === 'StatefulSet') {
    return (
      textAt(spec, 'updateStrategy', 'type') !== 'OnDelete' &&
      !numberAt(spec, 'updateStrategy', 'rollingUpdate', 'partition')
    );
  }
  const spare = valueAt(spec, 'strategy', 'rollingUpdate', 'maxUnavailable') ?? 0;
  const needsOne = typeof spare === 'number' ? spare < (numberAt(spec, 'replicas') ?? 1) : spare !== '100%';
  return workload.kind === 'Deployment' && needsOne && spec.paused !== true;
}

/**
 * Whether helm waits in vain. The live workload may still be the last revision's, so only a fault of an image that
 * this revision names too is proof.
 */
async function canNeverStart({ client }: Site, { wanted, live }: Member): Promise<boolean> {
  const images = (object: Dict): Value[] =>
    ['initContainers', 'containers']
      .flatMap((list) => dictsAt(object, 'spec', 'template', 'spec', list))
      .map(({ image }) => image ?? null);
  if (!live || !needsNewPod(live) || !sameJson(images(wanted), images(live))) return false;
  const trouble = await explainPods(client, live);
  return trouble?.lasting === true && trouble.reason.includes('InvalidImageName');
}

export interface Follower {
  /** Aborts when helm waits for a pod that can never start. */
  readonly hopeless: AbortSignal;
  /** Stops looking, and gives what was not ready at the last look. After a rollback nothing else remembers it. */
  stop(): Promise<string[]>;
}

/** Tells the operation of the new revision as soon as helm has stored it, and then of what is not ready. */
export function followRollout(site: Site, revision: number, waits: Waits, operation: Operation): Follower {
  const { clock } = site.client.context;
  const stopping = new AbortController();
  const hopeless = new AbortController();
  let unready: string[] = [];
  let release: Release | undefined;
  const look = async (): Promise<void> => {
    if (!release) {
      const newest = await readRelease(site);
      if (newest?.revision !== revision) return;
      release = newest;
      await operation.written({ uid: release.firstDeployed });
    }
    if (hopeless.signal.aborted) return;
    const members = await awaitedMembers(site, release, waits);
    const reasons = await Promise.all(members.map(({ live }) => whyNotReady(site.client, live)));
    unready = members.flatMap((member, index) =>
      reasons[index] ? [`${describeMember(member)} (${reasons[index]})`] : [],
    );
    const stuck = members.filter((_member, index) => reasons[index]?.includes('InvalidImageName'));
    if ((await Promise.all(stuck.map((member) => canNeverStart(site, member)))).includes(true)) hopeless.abort();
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
    hopeless: hopeless.signal,
    async stop() {
      stopping.abort();
      await following;
      return unready;
    },
  };
}
