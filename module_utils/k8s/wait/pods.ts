/** Why a workload is not ready, as its pods tell it. */
import { RunbookError } from '../../errors.ts';
import type { Dict, Value } from '../../values.ts';
import type { KubeClient } from '../client.ts';
import {
  conditionOf,
  dictAt,
  dictsAt,
  isLeaving,
  nameOf,
  namespaceOf,
  numberAt,
  sameJson,
  textAt,
} from '../objects.ts';
import { podSelectorOf } from '../selectors.ts';
import { PODS } from '../target.ts';

/** After the cause, the scheduler tells at length of the remedies that it tried. */
const SCHEDULER_AFTERTHOUGHTS = /\.? (?:no new claims to deallocate|preemption: ).*/;

/** Steps that every pod goes through, which say less than any real trouble. */
const ROUTINE = /^(ContainerCreating|PodInitializing|Pending|container \S+ is running)/;
/** Enough pods to find the trouble, without reading thousands. */
const PODS_READ = 100;

function withMessage(reason: string, source: Dict | undefined): string {
  const message = textAt(source, 'message')?.trim().split('\n')[0];
  return message ? `${reason}: ${message.slice(0, 300)}` : reason;
}

function containerProblem(status: Dict): string | undefined {
  const name = textAt(status, 'name');
  const [held, ended] = [dictAt(status, 'state', 'waiting'), dictAt(status, 'state', 'terminated')];
  const exit = (end: Dict): string => `container ${name} exited with code ${numberAt(end, 'exitCode')}`;
  const reason = textAt(held, 'reason');
  const last = dictAt(status, 'lastState', 'terminated');
  if (reason === 'CrashLoopBackOff' && 'exitCode' in last) {
    return `${reason}: ${exit(last)}${last.reason === 'OOMKilled' ? ' (OOMKilled)' : ''}`;
  }
  if (reason) return withMessage(reason, held);
  if (ended.exitCode) return withMessage(`${textAt(ended, 'reason') ?? 'Error'}: ${exit(ended)}`, ended);
  const unready = status.ready === false && 'running' in dictAt(status, 'state');
  return unready ? `container ${name} is running but not ready` : undefined;
}

function mostTelling<T>(all: readonly T[], text: (each: T) => string): T | undefined {
  return all.find((each) => !ROUTINE.test(text(each))) ?? all[0];
}

/** What holds a pod back, such as ImagePullBackOff; `undefined` for a pod that is ready or done. */
export function podProblem(pod: Dict): string | undefined {
  const status = dictAt(pod, 'status');
  if (status.phase === 'Succeeded' || conditionOf(pod, 'Ready')?.status === 'True') return undefined;
  const scheduled = conditionOf(pod, 'PodScheduled');
  if (scheduled?.status === 'False') {
    return withMessage(textAt(scheduled, 'reason') ?? 'Unschedulable', scheduled).replace(SCHEDULER_AFTERTHOUGHTS, '');
  }
  if (typeof status.reason === 'string') return withMessage(status.reason, status);
  const containers = [...dictsAt(status, 'initContainerStatuses'), ...dictsAt(status, 'containerStatuses')];
  const problems = containers.flatMap((container) => containerProblem(container) ?? []);
  return mostTelling(problems, (problem) => problem) ?? textAt(status, 'phase') ?? 'Pending';
}

/** Faults of the pod's own spec. A missing image or Secret may still arrive, and a crash may pass. */
function isLasting(held: Dict): boolean {
  if (held.reason === 'InvalidImageName' || held.reason === 'ErrImageNeverPull') return true;
  return (
    held.reason === 'CreateContainerConfigError' && /runAsNonRoot|non-root policy/.test(textAt(held, 'message') ?? '')
  );
}

function stuckContainer(pod: Dict): Dict | undefined {
  const statuses = ['initContainerStatuses', 'containerStatuses'].flatMap((list) => dictsAt(pod, 'status', list));
  return statuses.find((status) => isLasting(dictAt(status, 'state', 'waiting')));
}

/** Why a pod can never start, if that is so. */
export function neverStarts(pod: Dict): string | undefined {
  const stuck = stuckContainer(pod);
  if (!stuck) return undefined;
  // After its image is corrected, a pod goes on giving the old image's fault for a while.
  const blamed = /image (?:tag |name )?"([^"]*)"/.exec(textAt(stuck, 'state', 'waiting', 'message') ?? '')?.[1];
  const image = textAt(containerOf(dictAt(pod, 'spec'), stuck), 'image');
  const isCurrent = blamed ? blamed === image : (numberAt(pod, 'metadata', 'generation') ?? 1) === 1;
  return isCurrent ? containerProblem(stuck) : undefined;
}

function containerOf(spec: Dict, { name }: Dict): Dict | undefined {
  return [...dictsAt(spec, 'initContainers'), ...dictsAt(spec, 'containers')].find((each) => each.name === name);
}

/** A stuck pod of an earlier template says nothing of the rollout that replaces it. */
function sharesFault(pod: Dict, workload: Dict): boolean {
  const stuck = stuckContainer(pod) ?? {};
  const causes = (spec: Dict): Value => {
    const { image = null, imagePullPolicy = null, securityContext = null } = containerOf(spec, stuck) ?? {};
    return [image, imagePullPolicy, securityContext, dictAt(spec, 'securityContext')];
  };
  return sameJson(causes(dictAt(pod, 'spec')), causes(dictAt(workload, 'spec', 'template', 'spec')));
}

export interface PodTrouble {
  readonly reason: string;
  /** No pod of the workload's present template can start. */
  readonly lasting: boolean;
}

function troubleAmong(pods: readonly Dict[], workload: Dict): PodTrouble | undefined {
  const born = (pod: Dict): string => textAt(pod, 'metadata', 'creationTimestamp') ?? '';
  const staying = pods.filter((pod) => !isLeaving(pod)).sort((a, b) => born(b).localeCompare(born(a)));
  const hopeless = staying.find((pod) => neverStarts(pod) && sharesFault(pod, workload));
  if (hopeless) return { reason: `pod ${nameOf(hopeless)}: ${neverStarts(hopeless)}`, lasting: true };
  const troubled = staying
    .map((pod) => ({ name: nameOf(pod), problem: podProblem(pod) ?? '' }))
    .filter(({ problem }) => problem);
  const worst = mostTelling(troubled, ({ problem }) => problem);
  return worst && { reason: `pod ${worst.name}: ${worst.problem}`, lasting: false };
}

/** Names the pod that best explains a workload's delay. Gives `undefined` when none does, or pods cannot be read. */
export async function explainPods(
  client: KubeClient,
  workload: Dict,
  signal?: AbortSignal,
): Promise<PodTrouble | undefined> {
  const labelSelector = workload.kind === 'Service' ? undefined : podSelectorOf(workload);
  if (!labelSelector) return undefined;
  try {
    const pods = { resource: PODS, namespace: namespaceOf(workload) };
    return troubleAmong((await client.list(pods, { labelSelector, limit: PODS_READ, signal })).items, workload);
  } catch (error) {
    if (error instanceof RunbookError || signal?.aborted) return undefined;
    throw error;
  }
}
