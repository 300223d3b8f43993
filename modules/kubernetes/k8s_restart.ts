import { ModuleError } from '../../module_utils/errors.ts';
import { connect, type KubeClient } from '../../module_utils/k8s/client.ts';
import { failingAs, READ_FAILED } from '../../module_utils/k8s/failure.ts';
import { groupKindOf, textAt, valueAt } from '../../module_utils/k8s/objects.ts';
import { authSpec } from '../../module_utils/k8s/spec.ts';
import {
  type Collection,
  describeTarget,
  requireNamespace,
  type Target,
  targetOf,
} from '../../module_utils/k8s/target.ts';
import { untilUsable } from '../../module_utils/k8s/wait/goals.ts';
import { converge } from '../../module_utils/k8s/write/converge.ts';
import { decideExistingEdit } from '../../module_utils/k8s/write/existing.ts';
import { diffOf, durationOf, failWith } from '../../module_utils/k8s/write/results.ts';
import type { Decision } from '../../module_utils/k8s/write/steps.ts';
import { mergePatch } from '../../module_utils/k8s/write/three-way.ts';
import { defineModule, type ModuleContext } from '../../module_utils/module.ts';
import { joinSpecs } from '../../module_utils/spec/types.ts';
import type { Dict } from '../../module_utils/values.ts';

const spec = joinSpecs(authSpec, {
  api_version: { type: 'str', default: 'apps/v1', aliases: ['api', 'version'] },
  kind: { type: 'str', default: 'Deployment' },
  name: { type: 'str' },
  namespace: { type: 'str' },
  label_selectors: { type: 'list', elements: 'str' },
  wait: { type: 'bool', default: false },
  wait_sleep: { type: 'int', default: 5 },
  wait_timeout: { type: 'int', default: 120 },
});

const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt';
const RESTARTABLE = new Set(['Deployment.apps', 'StatefulSet.apps', 'DaemonSet.apps']);

/** kubectl's annotation, in seconds. A second restart within one second needs a finer time to be a change. */
function restartPatch(object: Dict, now: number): Dict {
  const fine = new Date(now).toISOString();
  const coarse = fine.replace(/\.\d+/, '');
  const last = textAt(object, 'spec', 'template', 'metadata', 'annotations', RESTARTED_AT);
  const time = last?.startsWith(coarse.slice(0, -1)) ? fine : coarse;
  return { spec: { template: { metadata: { annotations: { [RESTARTED_AT]: time } } } } };
}

async function decideRestart(client: KubeClient, target: Target, context: ModuleContext): Promise<Decision> {
  const now = context.clock.now();
  // Made once, so that a write which is sent again restarts nothing twice.
  let patch: Dict | undefined;
  const decision = await decideExistingEdit(client, context, target, {
    lead: 'Failed to restart',
    send: (live, options) => client.patch(target, 'merge', (patch ??= restartPatch(live, now)), options),
    predict: (object) => mergePatch(object, restartPatch(object, now)),
    cautions: (live) =>
      textAt(live, 'spec', 'updateStrategy', 'type') === 'OnDelete'
        ? [`${describeTarget(target)} has the OnDelete strategy, so its pods restart only when they are deleted`]
        : [],
  });
  if (valueAt(decision.live, 'spec', 'paused') === true) {
    throw new ModuleError(`${describeTarget(target)} is paused, and cannot be restarted`, {
      hint: 'Set spec.paused to false first.',
    });
  }
  return { ...decision, write: decision.write && { ...decision.write, reason: 'restart' }, goal: untilUsable };
}

async function select(client: KubeClient, collection: Collection, labelSelector: string): Promise<Target[]> {
  const { items } = await failingAs(READ_FAILED, () => client.list(collection, { labelSelector, metadataOnly: true }));
  if (items.length === 0) client.context.warn(`No ${collection.resource.kind} matches, so nothing was restarted`);
  return items.map((item) => targetOf(collection.resource, item));
}

export default defineModule({
  name: 'k8s_restart',
  spec,
  mutuallyExclusive: [['name', 'label_selectors']],
  requiredOneOf: [['name', 'label_selectors']],
  checkMode: 'full',
  async run(params, context) {
    const { name } = params;
    const selector = params.label_selectors?.filter((each) => each.trim()).join(',') ?? '';
    // An empty variable must not come to mean every workload.
    if (!name && !selector) throw new ModuleError('name or label_selectors is empty');
    const client = connect(params, context);
    const resource = await client.resolve(params.kind, params.api_version);
    if (!RESTARTABLE.has(groupKindOf({ apiVersion: resource.apiVersion, kind: resource.kind }))) {
      throw new ModuleError(`A ${resource.kind} cannot be restarted`, {
        hint: 'The kind must be Deployment, StatefulSet or DaemonSet.',
      });
    }
    const collection = { resource, namespace: params.namespace || client.defaultNamespace };
    requireNamespace(collection);
    const targets = name ? [{ ...collection, name }] : await select(client, collection, selector);
    const steps = targets.map((target) => ({
      kind: resource.kind,
      identity: target.name,
      decide: () => decideRestart(client, target, context),
    }));
    const timedOut = (target: Target): string => `Timed out waiting for the restart of ${describeTarget(target)}`;
    const timing = { timeoutSeconds: params.wait_timeout, pollSeconds: params.wait_sleep, timedOut };
    const { outcomes, failed } = await converge(client, context, steps, { wait: params.wait ? timing : undefined });
    const restarted = outcomes.filter(({ changed }) => changed);
    const resources = restarted.map(({ object }) => object ?? {});
    const diffs = restarted.map((outcome) => diffOf(outcome));
    const result = {
      changed: restarted.length > 0,
      resources,
      result: name ? resources[0] : undefined,
      duration: params.wait && !context.checkMode ? Math.max(0, ...restarted.map(durationOf)) : undefined,
      diff: context.diffMode ? (name ? diffs[0] : diffs) : undefined,
    };
    return failed ? failWith(failed.error, result, context) : result;
  },
});
