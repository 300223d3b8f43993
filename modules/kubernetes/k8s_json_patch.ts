import { ModuleError } from '../../module_utils/errors.ts';
import { connect, type KubeClient } from '../../module_utils/k8s/client.ts';
import { failingAs, notFound, READ_FAILED, refusalOf } from '../../module_utils/k8s/failure.ts';
import { previewedObject, resolveKind } from '../../module_utils/k8s/preview-store.ts';
import { hideFields } from '../../module_utils/k8s/hidden-fields.ts';
import { textAt, versionOf } from '../../module_utils/k8s/objects.ts';
import { authSpec, waitSpec } from '../../module_utils/k8s/spec.ts';
import { pathOf, type Target } from '../../module_utils/k8s/target.ts';
import { goalOf } from '../../module_utils/k8s/wait/goals.ts';
import { rereadIfChanging } from '../../module_utils/k8s/read-after-write/reads.ts';
import { converge } from '../../module_utils/k8s/write/converge.ts';
import { decideEdit, decidePreviewedEdit } from '../../module_utils/k8s/write/edit.ts';
import type { Decision } from '../../module_utils/k8s/write/steps.ts';
import { diffOf, durationOf, failWith } from '../../module_utils/k8s/write/results.ts';
import { defineModule, type ModuleContext } from '../../module_utils/module.ts';
import { learnSecret } from '../../module_utils/redaction.ts';
import { joinSpecs } from '../../module_utils/spec/types.ts';
import type { Dict } from '../../module_utils/values.ts';

const PATCH_FAILED = 'Failed to patch existing object';

function learnPatchedSecrets(operations: readonly Dict[], context: ModuleContext): void {
  for (const { path, value = null } of operations) {
    const [, field, key] = typeof path === 'string' ? path.split('/') : [];
    if (field) learnSecret({ kind: 'Secret', [field]: key === undefined ? value : { [key]: value } }, context);
  }
}

/** Applies the operations here, giving the object or the index of the first that does not apply. */
async function applyLocally(object: Dict, operations: readonly Dict[]): Promise<Dict | number> {
  const { default: jsonPatch } = await import('fast-json-patch');
  let patched = object;
  for (const [index, operation] of operations.entries()) {
    try {
      patched = jsonPatch.applyOperation(patched, operation as never, true, false).newDocument;
    } catch {
      return index;
    }
  }
  return patched;
}

/** The server does not say which operation failed. */
function blame(operations: readonly Dict[], index: number): string {
  const operation = operations[index];
  return `Operation ${index + 1} (${textAt(operation, 'op')} ${textAt(operation, 'path')}) does not apply to the object.`;
}

async function decidePatch(
  client: KubeClient,
  target: Target,
  operations: Dict[],
  context: ModuleContext,
): Promise<Decision> {
  const live = await failingAs(`${target.resource.kind} ${target.name}: ${READ_FAILED}`, async () => {
    const found = await context.refresh(client.ref(target), async () =>
      rereadIfChanging(client, target, await client.get(target)),
    );
    if (!found && !previewedObject(client, target)) throw notFound(target);
    return found;
  });
  if (!live) {
    const previewed = previewedObject(client, target) ?? {};
    const predicted = await applyLocally(previewed, operations);
    // The server's defaults are missing from the preview, so an operation that fails here may well apply for real.
    return decidePreviewedEdit(
      client,
      pathOf(target),
      previewed,
      typeof predicted === 'number' ? undefined : predicted,
    );
  }
  // Pinned, so that an `add` to a list is never made twice when an answer is lost.
  const pin = (object: Dict): Dict => ({ op: 'replace', path: '/metadata/resourceVersion', value: versionOf(object) });
  return decideEdit(client, target, live, {
    lead: PATCH_FAILED,
    send: (object, options) => client.patch(target, 'json', [pin(object), ...operations], options),
  }).catch(async (error: unknown) => {
    const index = refusalOf(error)?.causes.length === 0 ? await applyLocally(live, operations) : undefined;
    if (typeof index !== 'number' || !(error instanceof ModuleError)) throw error;
    throw new ModuleError(error.message, { cause: error, result: error.result, hint: blame(operations, index) });
  });
}

export default defineModule({
  name: 'k8s_json_patch',
  spec: joinSpecs(authSpec, waitSpec, {
    api_version: { type: 'str', default: 'v1', aliases: ['api', 'version'] },
    kind: { type: 'str', required: true },
    name: { type: 'str', required: true },
    namespace: { type: 'str' },
    patch: { type: 'list', elements: 'dict', required: true },
    hidden_fields: { type: 'list', elements: 'str', default: [] },
  }),
  checkMode: 'full',
  async run(params, context) {
    const { name, hidden_fields: hiddenFields } = params;
    if (/^secrets?$/i.test(params.kind)) learnPatchedSecrets(params.patch, context);
    const client = connect(params, context);
    const namespace = params.namespace || client.defaultNamespace;
    const target = { resource: await resolveKind(client, params.kind, params.api_version), namespace, name };
    const decide = async (): Promise<Decision> => ({
      ...(await decidePatch(client, target, params.patch, context)),
      subject: { target, intent: 'patched' },
      goal: goalOf(params, {
        objects: [{ apiVersion: target.resource.apiVersion, kind: target.resource.kind }],
        warn: context.warn,
      }),
    });
    const timing = { timeoutSeconds: params.wait_timeout, pollSeconds: params.wait_sleep };
    const wait = params.wait ? { ...timing, timedOut: () => 'Resource update timed out' } : undefined;
    const { outcomes, failed } = await converge(client, context, [{ kind: params.kind, identity: name, decide }], {
      wait,
      hiddenFields,
    });
    const [result = {}] = outcomes.map((outcome) => ({
      changed: outcome.changed,
      result: outcome.object && hideFields(outcome.object, hiddenFields),
      duration: wait && !context.checkMode ? durationOf(outcome) : undefined,
      diff: context.diffMode ? diffOf(outcome, hiddenFields) : undefined,
    }));
    if (!failed) return result;
    const status = refusalOf(failed.error)?.status;
    return failWith(failed.error, failed.waited || failed.changed ? result : { error: status, status }, context);
  },
});
