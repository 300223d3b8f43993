import type { ModuleContext, ModuleResult } from '../../module.ts';
import type { Dict } from '../../values.ts';
import type { KubeClient } from '../client.ts';
import { withDefaultNamespace } from '../definitions.ts';
import type { WaitParams } from '../spec.ts';
import type { Target } from '../target.ts';
import type { FieldTest } from '../wait/fields.ts';
import { goalOf } from '../wait/goals.ts';
import { converge } from './converge.ts';
import { type DocumentOptions, documentSteps } from './documents.ts';
import { taskResult } from './results.ts';
import { checkSubresourceOptions } from './subresource.ts';

export interface ApplyOptions extends Partial<Omit<DocumentOptions, 'goal'>> {
  readonly continueOnError?: boolean | undefined;
  readonly hiddenFields?: readonly string[] | undefined;
  /** The parameters of `waitSpec`. */
  readonly wait?: WaitParams | undefined;
  readonly waitFor?: readonly FieldTest[] | undefined;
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
  const { state = 'present', force = false, apply = false, wait: waiting, subresource } = options;
  const resolved = { ...options, state, force, apply };
  if (subresource) checkSubresourceOptions(subresource, resolved);
  const awaits = waiting?.wait === true && state !== 'absent';
  const goal = awaits
    ? goalOf(waiting, { objects: definitions, fields: options.waitFor, warn: context.warn })
    : undefined;
  const steps = documentSteps(client, context, withDefaultNamespace(definitions, client.defaultNamespace), {
    ...resolved,
    goal,
  });
  const wait = waiting?.wait
    ? { timeoutSeconds: waiting.wait_timeout, pollSeconds: waiting.wait_sleep, timedOut }
    : undefined;
  const how = { ...options, wait };
  return taskResult(await converge(client, context, steps, how), steps.length, context, how);
}
