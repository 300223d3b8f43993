import { errorMessage, ModuleError } from '../../module_utils/errors.ts';
import { connect, type KubeClient } from '../../module_utils/k8s/client.ts';
import { completeDefinitions, readDocuments, withDefaultNamespace } from '../../module_utils/k8s/definitions.ts';
import { failingAs, notFound, READ_FAILED } from '../../module_utils/k8s/failure.ts';
import { isPreviewOnly, previewedObject, resolveKind } from '../../module_utils/k8s/preview-store.ts';
import { groupKindOf, nameOf, namespaceOf, numberAt, textAt, versionOf } from '../../module_utils/k8s/objects.ts';
import { authSpec, nameSpec, resourceSpec } from '../../module_utils/k8s/spec.ts';
import { pathOf, type Target, targetOf } from '../../module_utils/k8s/target.ts';
import { untilUsable } from '../../module_utils/k8s/wait/goals.ts';
import type { WriteResult } from '../../module_utils/k8s/write/carry-out.ts';
import { converge } from '../../module_utils/k8s/write/converge.ts';
import { decidePreviewedEdit } from '../../module_utils/k8s/write/edit.ts';
import type { Decision } from '../../module_utils/k8s/write/steps.ts';
import { diffOf, durationOf, failWith } from '../../module_utils/k8s/write/results.ts';
import { mergePatch } from '../../module_utils/k8s/write/three-way.ts';
import { defineModule, type ModuleContext, type ModuleResult } from '../../module_utils/module.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';
import type { Dict } from '../../module_utils/values.ts';

const spec = joinSpecs(authSpec, nameSpec, resourceSpec, {
  replicas: { type: 'int', required: true },
  current_replicas: { type: 'int' },
  resource_version: { type: 'str' },
  label_selectors: { type: 'list', elements: 'str', default: [] },
  continue_on_error: { type: 'bool', default: false },
  wait: { type: 'bool', default: true },
  wait_timeout: { type: 'int', default: 20 },
  wait_sleep: { type: 'int', default: 5 },
});

type ScaleParams = Params<typeof spec>;

/** An app's manifest also holds a Service or the like. With nothing scalable in it, its objects are left to fail. */
async function scalableAmong(client: KubeClient, definitions: Dict[]): Promise<Dict[]> {
  const resources = await Promise.all(
    definitions.map((each) => client.find(textAt(each, 'kind') ?? '', textAt(each, 'apiVersion'))),
  );
  const scalable = definitions.filter((_definition, index) => {
    const resource = resources[index];
    return !resource || resource.kind === 'Job' || resource.subresources.includes('scale');
  });
  return scalable.length > 0 ? scalable : definitions;
}

async function targetsOf(client: KubeClient, definition: Dict, selectors: readonly string[]): Promise<Target[]> {
  const resource = await resolveKind(
    client,
    textAt(definition, 'kind') ?? '',
    textAt(definition, 'apiVersion') ?? 'v1',
  );
  if (nameOf(definition)) return [targetOf(resource, definition)];
  if (isPreviewOnly(client, resource)) return [];
  const options = { labelSelector: selectors.join(','), metadataOnly: true };
  const { items } = await failingAs(READ_FAILED, () =>
    client.list({ resource, namespace: namespaceOf(definition) }, options),
  );
  return items.map((item) => targetOf(resource, item));
}

function label({ resource, name, namespace }: Target): string {
  return `object kind=${resource.kind} name=${name} namespace=${namespace ?? 'None'}.`;
}

/** A custom resource may keep its count anywhere; its scale subresource knows where. */
async function countOf(client: KubeClient, target: Target, object: Dict, field: string): Promise<number> {
  const own = numberAt(object, 'spec', field);
  const scale = own === undefined ? await client.get({ ...target, subresource: 'scale' }) : undefined;
  if (own === undefined && !scale) throw new ModuleError(`Failed to retrieve the available count for ${label(target)}`);
  return own ?? numberAt(scale, 'spec', 'replicas') ?? 0;
}

function unmetPrecondition(params: ScaleParams, target: Target, live: Dict, count: number): string | undefined {
  const { resource_version: version, current_replicas: expected } = params;
  if (version && version !== versionOf(live)) {
    return `expected resource version ${version} does not match with actual ${versionOf(live)} for ${label(target)}`;
  }
  const differs = expected !== undefined && expected !== count;
  return differs ? `current replicas ${expected} does not match with actual ${count} for ${label(target)}` : undefined;
}

async function decideScale(
  client: KubeClient,
  target: Target,
  params: ScaleParams,
  context: ModuleContext,
): Promise<Decision> {
  const live = await failingAs(READ_FAILED, async () => {
    const found = await context.refresh(client.ref(target), () => client.get(target));
    if (!found && !previewedObject(client, target)) throw notFound(target);
    return found;
  });
  const subject = { target, intent: 'patched' } as const;
  const object = live ?? previewedObject(client, target) ?? {};
  const isJob = groupKindOf(object) === 'Job.batch';
  const patch = { spec: { [isJob ? 'parallelism' : 'replicas']: params.replicas } };
  const predicted = mergePatch(object, patch);
  if (!live) return { ...decidePreviewedEdit(client, pathOf(target), object, predicted), subject };

  const count = await countOf(client, target, live, isJob ? 'parallelism' : 'replicas');
  const unmet = unmetPrecondition(params, target, live, count);
  if (unmet) return { subject, live, warnings: [unmet], report: { skipped: true } };
  if (count === params.replicas) return { subject, live };
  const run = (): Promise<Dict> =>
    failingAs('Scale request failed', async () => {
      await client.patch(isJob ? target : { ...target, subresource: 'scale' }, 'merge', patch);
      return (!context.checkMode && (await client.get(target))) || predicted;
    });
  const write = { action: 'update', reason: `${count} to ${params.replicas} replicas`, run } as const;
  return { subject, live, write, goal: isJob ? undefined : untilUsable };
}

function resultOf(outcome: WriteResult, params: ScaleParams, context: ModuleContext): ModuleResult {
  const untouched = outcome.decision.report?.skipped || !outcome.object;
  return {
    changed: outcome.changed,
    result: untouched ? {} : outcome.object,
    duration: params.wait ? durationOf(outcome) : undefined,
    diff: context.diffMode ? diffOf(outcome) : undefined,
  };
}

export default defineModule({
  name: 'k8s_scale',
  spec,
  mutuallyExclusive: [['resource_definition', 'src']],
  checkMode: 'full',
  async run(params, context) {
    const definitions = completeDefinitions((await readDocuments(params, context)) ?? [{}], params);
    const client = connect(params, context);
    const meant = await scalableAmong(client, withDefaultNamespace(definitions, client.defaultNamespace));
    const targets = (await Promise.all(meant.map((each) => targetsOf(client, each, params.label_selectors)))).flat();
    const steps = targets.map((target) => ({
      kind: target.resource.kind,
      identity: label(target),
      decide: () => decideScale(client, target, params, context),
    }));
    const timing = { timeoutSeconds: params.wait_timeout, pollSeconds: params.wait_sleep };
    const { outcomes, failed } = await converge(client, context, steps, {
      continueOnError: params.continue_on_error && steps.length > 1,
      wait: params.wait ? { ...timing, timedOut: () => 'Resource scaling timed out' } : undefined,
    });
    const errors = outcomes.flatMap(({ error }) =>
      error === undefined ? [] : [{ error: errorMessage(error), failed: true }],
    );
    const result =
      steps.length <= 1
        ? resultOf(outcomes[0] ?? { decision: {}, changed: false, warnings: [] }, params, context)
        : {
            changed: outcomes.some(({ changed }) => changed),
            results: outcomes.map((each) =>
              each.decision.report?.skipped ? { changed: false } : resultOf(each, params, context),
            ),
            errors: errors.length > 0 ? errors : undefined,
          };
    return failed ? failWith(failed.error, result, context) : result;
  },
});
