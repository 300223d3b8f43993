import { ModuleError } from '../../module_utils/errors.ts';
import { connect, type KubeClient } from '../../module_utils/k8s/client.ts';
import { dictAt, dictsAt, sameJson, versionOf } from '../../module_utils/k8s/objects.ts';
import { resolveKind } from '../../module_utils/k8s/preview-store.ts';
import { authSpec } from '../../module_utils/k8s/spec.ts';
import type { Target } from '../../module_utils/k8s/target.ts';
import { converge } from '../../module_utils/k8s/write/converge.ts';
import { decideExistingEdit } from '../../module_utils/k8s/write/existing.ts';
import { diffOf, failWith } from '../../module_utils/k8s/write/results.ts';
import { holdsAll, mergeConditions } from '../../module_utils/k8s/write/status.ts';
import type { Decision } from '../../module_utils/k8s/write/steps.ts';
import { requireSubresource } from '../../module_utils/k8s/write/subresource.ts';
import { mergePatch } from '../../module_utils/k8s/write/three-way.ts';
import { defineModule, type ModuleContext } from '../../module_utils/module.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';
import type { Dict } from '../../module_utils/values.ts';

const spec = joinSpecs(authSpec, {
  api_version: { type: 'str', default: 'v1', aliases: ['api', 'version'] },
  kind: { type: 'str', required: true },
  name: { type: 'str', required: true },
  namespace: { type: 'str' },
  status: { type: 'dict', default: {} },
  conditions: {
    type: 'list',
    elements: 'dict',
    default: [],
    options: {
      type: { type: 'str', required: true },
      status: { type: 'str', required: true, choices: ['True', 'False', 'Unknown'] },
      reason: { type: 'str' },
      message: { type: 'str' },
      lastHeartbeatTime: { type: 'str' },
      lastTransitionTime: { type: 'str' },
    },
  },
  replace: { type: 'bool', default: false, aliases: ['force'] },
  replace_lists: { type: 'bool', default: false },
});

type StatusParams = Params<typeof spec>;

const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)$/;

function checkedCondition(condition: StatusParams['conditions'][number]): Dict {
  if (!/^[A-Za-z]*$/.test(condition.reason ?? '')) {
    throw new ModuleError(`The reason of the condition ${condition.type} must be one CamelCase word, of letters only`);
  }
  for (const field of ['lastHeartbeatTime', 'lastTransitionTime'] as const) {
    if (condition[field] && !RFC_3339.test(condition[field])) {
      throw new ModuleError(`The ${field} of the condition ${condition.type} must be an RFC 3339 time`, {
        hint: 'Write it as 2026-01-02T03:04:05Z.',
      });
    }
  }
  return Object.fromEntries(Object.entries(condition).filter(([, value]) => value !== undefined)) as Dict;
}

function givenStatus({ status, conditions }: StatusParams): Dict {
  if (conditions.length === 0) return status;
  if (dictsAt(status, 'conditions').length > 0) {
    throw new ModuleError("You cannot specify conditions in both the 'status' and 'conditions' parameters");
  }
  return { ...status, conditions: conditions.map(checkedCondition) };
}

function decideStatus(
  client: KubeClient,
  target: Target,
  status: Dict,
  params: StatusParams,
  context: ModuleContext,
): Promise<Decision> {
  const subresource = { ...target, subresource: 'status' };
  const lead = 'Failed to replace status';
  if (params.replace) {
    return decideExistingEdit(client, context, target, {
      lead,
      satisfiedBy: (live) => sameJson(dictAt(live, 'status'), status),
      send: (live, options) => client.replace(subresource, { ...live, status }, options),
      predict: (object) => ({ ...object, status }),
    });
  }
  const patchFor = (live: Dict): Dict => {
    const wanted = dictsAt(status, 'conditions');
    if (wanted.length === 0) return status;
    return { ...status, conditions: mergeConditions(dictsAt(live, 'status', 'conditions'), wanted) };
  };
  // Pinned, because the patch holds the conditions of others as they were read.
  const body = (live: Dict): Dict => ({ metadata: { resourceVersion: versionOf(live) }, status: patchFor(live) });
  return decideExistingEdit(client, context, target, {
    lead,
    satisfiedBy: (live) => holdsAll(dictAt(live, 'status'), patchFor(live), params.replace_lists),
    send: (live, options) => client.patch(subresource, 'merge', body(live), options),
    predict: (object) => mergePatch(object, { status: patchFor(object) }),
  });
}

export default defineModule({
  name: 'k8s_status',
  spec,
  checkMode: 'full',
  async run(params, context) {
    const { kind, name } = params;
    const status = givenStatus(params);
    const client = connect(params, context);
    const resource = await resolveKind(client, kind, params.api_version);
    await requireSubresource(client, resource, 'status');
    const target = { resource, namespace: params.namespace || client.defaultNamespace, name };
    const decide = (): Promise<Decision> => decideStatus(client, target, status, params, context);
    const { outcomes, failed } = await converge(client, context, [{ kind, identity: name, decide }], {});
    if (failed) return failWith(failed.error, {}, context);
    const [result = {}] = outcomes.map((outcome) => ({
      changed: outcome.changed,
      result: outcome.object,
      diff: context.diffMode ? diffOf(outcome) : undefined,
    }));
    return result;
  },
});
