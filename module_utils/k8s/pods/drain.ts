/** Which pods a drain removes, and their removal. */
import { errorMessage, ModuleError } from '../../errors.ts';
import type { ModuleContext } from '../../module.ts';
import type { Dict } from '../../values.ts';
import type { KubeClient } from '../client.ts';
import { isApiError, isNotFoundStatus } from '../errors.ts';
import { dictsAt, isLeaving, nameOf, namespaceOf, liveIdentityOf, textAt, uidOf, valueAt } from '../objects.ts';
import { PODS, pathOf, targetOf } from '../target.ts';
import { untilGone } from '../wait/goals.ts';
import { waitFor } from '../wait/wait.ts';
import { refuseOldServer } from '../version.ts';

export interface DrainOptions {
  readonly force: boolean;
  readonly ignore_daemonsets: boolean;
  readonly delete_emptydir_data: boolean;
  readonly disable_eviction: boolean;
  readonly terminate_grace_period?: number | undefined;
  readonly wait_timeout?: number | undefined;
  readonly wait_sleep: number;
}

export interface PodSelection {
  readonly pods: readonly Dict[];
  readonly refusals: readonly string[];
  readonly warnings: readonly string[];
}

const UNMANAGED = 'Pods not managed by ReplicationController, ReplicaSet, Job, DaemonSet or StatefulSet';

const owners = (pod: Dict): Dict[] => dictsAt(pod, 'metadata', 'ownerReferences');
const isMirror = (pod: Dict): boolean =>
  valueAt(pod, 'metadata', 'annotations', 'kubernetes.io/config.mirror') !== undefined;
const isFinished = (pod: Dict): boolean => ['Succeeded', 'Failed'].includes(textAt(pod, 'status', 'phase') ?? '');
const isDaemon = (pod: Dict): boolean => !isFinished(pod) && owners(pod).some(({ kind }) => kind === 'DaemonSet');

function podName(pod: Dict): string {
  return `${namespaceOf(pod)}/${nameOf(pod)}`;
}

export function selectPods(onNode: readonly Dict[], options: DrainOptions): PodSelection {
  const pods = onNode.filter((pod) => !isMirror(pod) && !isDaemon(pod));
  const working = pods.filter((pod) => !isFinished(pod) && !isLeaving(pod));
  const guards = [
    { subjects: onNode.filter(isMirror), allowed: true, warning: 'cannot delete mirror Pods using API server' },
    {
      subjects: working.filter((pod) => owners(pod).length === 0),
      allowed: options.force,
      warning: `Deleting ${UNMANAGED}`,
      refusal: `cannot delete ${UNMANAGED} (use option force set to yes)`,
    },
    {
      subjects: working.filter((pod) => dictsAt(pod, 'spec', 'volumes').some((volume) => volume.emptyDir)),
      allowed: options.delete_emptydir_data,
      warning: 'Deleting Pods with local storage',
      refusal: 'cannot delete Pods with local storage',
    },
    {
      subjects: onNode.filter(isDaemon),
      allowed: options.ignore_daemonsets,
      warning: 'Ignoring DaemonSet-managed Pods',
      refusal: 'cannot delete DaemonSet-managed Pods (use option ignore_daemonset set to yes)',
    },
  ].filter(({ subjects }) => subjects.length > 0);
  const sentence = (text: string | undefined, subjects: Dict[]): string =>
    `${text}: ${subjects.map(podName).join(',')}.`;
  return {
    pods,
    refusals: guards.filter(({ allowed }) => !allowed).map(({ refusal, subjects }) => sentence(refusal, subjects)),
    warnings: guards.filter(({ allowed }) => allowed).map(({ warning, subjects }) => sentence(warning, subjects)),
  };
}

async function evict(client: KubeClient, pod: Dict, deleteOptions: Dict): Promise<void> {
  const request = {
    method: 'POST',
    path: pathOf({ ...targetOf(PODS, pod), subresource: 'eviction' }),
    query: { dryRun: client.context.checkMode ? 'All' : undefined },
    body: { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: nameOf(pod) }, deleteOptions },
  } as const;
  try {
    await client.request({ ...request, final429: true });
  } catch (error) {
    if (isApiError(error, 400)) await refuseOldServer(client);
    // A budget's 429 is the answer. Any other only says that the server is busy.
    if (!isApiError(error, 429) || /disruption budget/i.test(error.message)) throw error;
    await client.request(request);
  }
}

async function dismiss(client: KubeClient, pod: Dict, options: DrainOptions): Promise<void> {
  // A StatefulSet's next pod has the same name, and must not be removed in this one's place.
  const deleteOptions = {
    preconditions: { uid: uidOf(pod) },
    gracePeriodSeconds: options.terminate_grace_period ?? null,
  };
  try {
    if (options.disable_eviction) await client.delete(targetOf(PODS, pod), deleteOptions);
    else await evict(client, pod, deleteOptions);
  } catch (cause) {
    if (isNotFoundStatus(cause) || (isApiError(cause, 409) && /\bUID\b/.test(cause.message))) return;
    throw new ModuleError(`Failed to delete pod ${podName(pod)} due to: ${errorMessage(cause)}`, { cause });
  }
}

export interface Drained {
  removed: number;
  timedOut: boolean;
  /** The first pod that could not be removed. The others were still tried. */
  failure?: unknown;
}

/** Removes the pods side by side, and waits for them to go if `wait_timeout` is set. */
export async function removePods(
  client: KubeClient,
  context: ModuleContext,
  pods: readonly Dict[],
  options: DrainOptions,
): Promise<Drained> {
  const drained: Drained = { removed: 0, timedOut: false };
  const awaitEnd = async (pod: Dict, onReason: (reason: string) => void): Promise<void> => {
    if (options.wait_timeout === undefined || context.checkMode) return;
    const timing = {
      timeoutSeconds: options.wait_timeout || Number.POSITIVE_INFINITY,
      pollSeconds: options.wait_sleep,
    };
    const awaited = { target: targetOf(PODS, pod), goal: untilGone(uidOf(pod)), current: pod, onReason };
    if ((await waitFor(client, awaited, timing)).state !== 'ready') drained.timedOut = true;
  };
  const remove = async (pod: Dict): Promise<void> => {
    const resource = client.ref(targetOf(PODS, pod));
    await context.claim(resource, 'absent', liveIdentityOf(pod));
    const grace = valueAt(pod, 'metadata', 'deletionGracePeriodSeconds');
    const hastened = typeof grace === 'number' && (options.terminate_grace_period ?? grace) < grace;
    if (isLeaving(pod) && !hastened) {
      return awaitEnd(pod, (reason) => context.progress({ reason: `${podName(pod)}: ${reason}` }));
    }
    await context.change({ resource, action: 'delete', reason: 'its node is drained' }, async (operation) => {
      await dismiss(client, pod, options);
      drained.removed++;
      await awaitEnd(pod, (reason) => operation.waiting(reason));
    });
  };
  const outcomes = await Promise.allSettled(pods.map(remove));
  return { ...drained, failure: outcomes.find((outcome) => outcome.status === 'rejected')?.reason };
}
