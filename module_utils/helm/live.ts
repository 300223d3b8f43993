import type { KubeClient } from '../k8s/client.ts';
import { isApiError, UnknownKindError } from '../k8s/errors.ts';
import { groupKindOf, nameOf, namespaceOf, textAt } from '../k8s/objects.ts';
import { describeTarget, type Target } from '../k8s/target.ts';
import { explainPods } from '../k8s/wait/pods.ts';
import { readinessOf } from '../k8s/wait/readiness.ts';
import type { Dict } from '../values.ts';
import { deployedObjects } from './manifest.ts';
import type { Release } from './release.ts';

/** An object of a release as the chart rendered it, and as the cluster has it. */
export interface Member {
  readonly wanted: Dict;
  /** Absent when the cluster no longer serves its kind. */
  readonly target: Target | undefined;
  readonly live: Dict | undefined;
}

export interface Workload {
  readonly kind: string;
  readonly name: string;
  readonly namespace: string;
  readonly ready: boolean;
  /** Why it is not ready, down to the pod. */
  readonly reason?: string;
}

const WORKLOAD_KINDS = new Set(['Deployment.apps', 'StatefulSet.apps', 'DaemonSet.apps']);
/** Reads in flight for one release. */
const READS_AT_ONCE = 16;

export function isWorkload(object: Dict): boolean {
  return WORKLOAD_KINDS.has(groupKindOf(object));
}

export function describeMember({ wanted }: Member): string {
  return `${textAt(wanted, 'kind')} ${nameOf(wanted)}`;
}

async function readMember(client: KubeClient, wanted: Dict, namespace: string): Promise<Member | undefined> {
  let target: Target | undefined;
  try {
    const resource = await client.resolve(textAt(wanted, 'kind') ?? '', textAt(wanted, 'apiVersion'));
    target = {
      resource,
      namespace: resource.namespaced ? (namespaceOf(wanted) ?? namespace) : undefined,
      name: nameOf(wanted),
    };
    return { wanted, target, live: await client.get(target) };
  } catch (error) {
    if (error instanceof UnknownKindError) return { wanted, target: undefined, live: undefined };
    if (!isApiError(error, 403, 503)) throw error;
    client.context.warn(`Could not check ${target ? describeTarget(target) : nameOf(wanted)}: ${error.message}`);
    return undefined;
  }
}

/** In the manifest's order. An object that may not be read is left out with a warning, never taken for missing. */
export async function readMembers(client: KubeClient, objects: readonly Dict[], namespace: string): Promise<Member[]> {
  const queue = objects.filter((object) => nameOf(object) !== '').entries();
  const members: (Member | undefined)[] = [];
  const reader = async (): Promise<void> => {
    for (const [index, wanted] of queue) members[index] = await readMember(client, wanted, namespace);
  };
  await Promise.all(Array.from({ length: READS_AT_ONCE }, reader));
  return members.filter((member) => member !== undefined);
}

export async function whyNotReady(client: KubeClient, live: Dict | undefined): Promise<string | undefined> {
  if (!live) return 'it does not exist';
  const readiness = readinessOf(live);
  if (readiness.state === 'ready') return undefined;
  const pod = await explainPods(client, live);
  return pod ? `${readiness.reason}; ${pod.reason}` : readiness.reason;
}

export function workloadsAmong(client: KubeClient, members: readonly Member[]): Promise<Workload[]> {
  const describe = async ({ wanted, target, live }: Member): Promise<Workload> => {
    const reason = await whyNotReady(client, live);
    const [kind, namespace] = [textAt(wanted, 'kind') ?? '', target?.namespace ?? ''];
    return { kind, name: nameOf(wanted), namespace, ready: reason === undefined, ...(reason && { reason }) };
  };
  return Promise.all(members.filter(({ wanted }) => isWorkload(wanted)).map(describe));
}

/** The Deployments, StatefulSets and DaemonSets of a release, as they are now. */
export async function listWorkloads(client: KubeClient, release: Release): Promise<Workload[]> {
  return workloadsAmong(
    client,
    await readMembers(client, deployedObjects(release).filter(isWorkload), release.namespace),
  );
}
