import type { ModuleContext, ModuleResult } from '../../module.ts';
import type { Dict } from '../../values.ts';
import type { KubeClient } from '../client.ts';
import type { WaitParams } from '../spec.ts';
import type { Target } from '../target.ts';
import { goalOf } from '../wait/goals.ts';
import { converge } from './converge.ts';
import { type DocumentOptions, documentSteps } from './documents.ts';
import { taskResult } from './results.ts';

export interface ApplyOptions extends Partial<Omit<DocumentOptions, 'goal'>> {
  readonly continueOnError?: boolean | undefined;
  readonly hiddenFields?: readonly string[] | undefined;
  /** The parameters of `waitSpec`. */
  readonly wait?: WaitParams | undefined;
}

function timedOut({ resource, name }: Target): string {
  return `"${resource.kind}" "${name}": Timed out waiting on resource`;
}

/** Does what a `k8s` task does with whole definitions, check mode, diffs and events included, and gives its result. */
export async function applyDefinitions(
  client: KubeClient,
  definitions: readonly Dict[],
  options: ApplyOptions,
  context: ModuleContext,
): Promise<ModuleResult> {
  const { state = 'present', force = false, apply = false, wait: waiting } = options;
  const steps = documentSteps(client, context, definitions, {
    ...options,
    state,
    force,
    apply,
    goal: goalOf(waiting ?? {}),
  });
  const wait = waiting?.wait
    ? { timeoutSeconds: waiting.wait_timeout, pollSeconds: waiting.wait_sleep, timedOut }
    : undefined;
  const how = { ...options, wait };
  return taskResult(await converge(client, context, steps, how), steps.length, context, how);
}
