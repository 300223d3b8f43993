import { ModuleError, RunbookError } from '../../module_utils/errors.ts';
import { connect, type KubeClient } from '../../module_utils/k8s/client.ts';
import type { ApiResource } from '../../module_utils/k8s/discovery.ts';
import {
  dictAt,
  dictsAt,
  nameOf,
  namespaceOf,
  numberAt,
  textAt,
  uidOf,
  withMetadata,
  without,
} from '../../module_utils/k8s/objects.ts';
import { editSpec } from '../../module_utils/k8s/pods/edit.ts';
import { nameSelector, podSelectorOf } from '../../module_utils/k8s/selectors.ts';
import { authSpec, nameSpec } from '../../module_utils/k8s/spec.ts';
import { requireNamespace, type Target, targetOf } from '../../module_utils/k8s/target.ts';
import type { Goal } from '../../module_utils/k8s/wait/goals.ts';
import { isStatusStale, NOT_OBSERVED, READY } from '../../module_utils/k8s/wait/readiness.ts';
import { expectReactions } from '../../module_utils/k8s/read-after-write/reads.ts';
import { waitFor } from '../../module_utils/k8s/wait/wait.ts';
import { defineModule, type ModuleContext } from '../../module_utils/module.ts';
import type { Diff } from '../../module_utils/resources.ts';
import { joinSpecs } from '../../module_utils/spec/types.ts';
import type { Dict, Value } from '../../module_utils/values.ts';

const REVISION = 'deployment.kubernetes.io/revision';
const CHANGE_CAUSE = 'kubernetes.io/change-cause';
/** How long the controller gets to number the new revision, so that the next task reads the right one. */
const OBSERVE_SECONDS = 5;

/** Where a kind keeps its past, and how to read one record of it. */
interface History {
  readonly records: ApiResource;
  numberOf(record: Dict): number;
  templateOf(record: Dict): Dict;
  /** Patch operations besides the one for the template. */
  also(record: Dict, workload: Dict): Dict[];
  /** The change as kubernetes.core reports it. */
  body(record: Dict, workload: Dict): Value;
}

const replicaSets: History = {
  records: { apiVersion: 'apps/v1', kind: 'ReplicaSet', plural: 'replicasets', namespaced: true },
  numberOf: (record) => Number(textAt(record, 'metadata', 'annotations', REVISION) ?? 0),
  templateOf(record) {
    const template = dictAt(record, 'spec', 'template');
    return withMetadata(template, { labels: without(dictAt(template, 'metadata', 'labels'), 'pod-template-hash') });
  },
  also(record, workload) {
    const then = Object.entries(dictAt(record, 'metadata', 'annotations'));
    const restored = Object.fromEntries(then.filter(([name]) => name === REVISION || name === CHANGE_CAUSE));
    const value = { ...without(dictAt(workload, 'metadata', 'annotations'), CHANGE_CAUSE), ...restored };
    return [{ op: 'replace', path: '/metadata/annotations', value }];
  },
  body(record, workload) {
    return [{ op: 'replace', path: '/spec/template', value: this.templateOf(record) }, ...this.also(record, workload)];
  },
};

const controllerRevisions: History = {
  records: { apiVersion: 'apps/v1', kind: 'ControllerRevision', plural: 'controllerrevisions', namespaced: true },
  numberOf: (record) => numberAt(record, 'revision') ?? 0,
  templateOf: (record) => without(dictAt(record, 'data', 'spec', 'template'), '$patch'),
  also: () => [],
  body: (record) => dictAt(record, 'data'),
};

const histories = new Map([
  ['Deployment', replicaSets],
  ['DaemonSet', controllerRevisions],
  ['StatefulSet', controllerRevisions],
]);

/** The workload once its controller has recorded its latest change, which an earlier task may have only just made. */
async function observed(client: KubeClient, target: Target, current: Dict): Promise<Dict> {
  const goal: Goal = (object) => (object && isStatusStale(object) ? NOT_OBSERVED : READY);
  return (await waitFor(client, { target, goal, current }, { timeoutSeconds: OBSERVE_SECONDS })).object ?? current;
}

async function previousRecord(client: KubeClient, workload: Dict, history: History): Promise<Dict | undefined> {
  const collection = { resource: history.records, namespace: namespaceOf(workload) };
  const { items } = await client.list(collection, { labelSelector: podSelectorOf(workload) });
  return items
    .filter((record) => dictsAt(record, 'metadata', 'ownerReferences').some(({ uid }) => uid === uidOf(workload)))
    .toSorted((one, other) => history.numberOf(other) - history.numberOf(one))[1];
}

interface RollbackResult {
  readonly info: { readonly changed: boolean } & Dict;
  readonly diff?: Diff | undefined;
}

async function rollBack(
  client: KubeClient,
  context: ModuleContext,
  resource: ApiResource,
  found: Dict,
): Promise<RollbackResult> {
  const history = histories.get(resource.kind);
  if (!history) throw new ModuleError(`Cannot perform rollback on resource of kind ${resource.kind}`);
  const target = targetOf(resource, found);
  const live = await observed(client, target, found);
  const record = await previousRecord(client, live, history);
  if (!record) {
    context.warn(`No rollout history found for resource ${resource.kind}/${nameOf(live)}`);
    return { info: { changed: false } };
  }
  const { changed, object, diff } = await editSpec(client, context, {
    target,
    live,
    reason: `rolled back to revision ${history.numberOf(record)}`,
    spec: () => ({ template: history.templateOf(record) }),
    also: (workload) => history.also(record, workload),
  });
  if (!context.checkMode) {
    await observed(client, target, object);
    expectReactions(client, { target, action: 'update', reply: object, before: live });
  }
  const resources = context.checkMode ? live : object;
  return { info: { changed, method: 'patch', body: history.body(record, live), resources }, diff };
}

export default defineModule({
  name: 'k8s_rollback',
  spec: joinSpecs(authSpec, nameSpec, {
    label_selectors: { type: 'list', elements: 'str', default: [] },
    field_selectors: { type: 'list', elements: 'str', default: [] },
  }),
  checkMode: 'full',
  async run(params, context) {
    const { kind, name, label_selectors: labels, field_selectors: fields } = params;
    if (!kind) throw new ModuleError('kind is required: Deployment, DaemonSet or StatefulSet');
    if (!name && labels.length + fields.length === 0) {
      throw new ModuleError('one of the following is required: name, label_selectors, field_selectors');
    }
    const client = connect(params, context);
    const resource = await client.resolve(kind, params.api_version);
    const namespace = params.namespace || client.defaultNamespace;
    requireNamespace({ resource, namespace });
    const fieldSelector = [...(name ? [nameSelector(name)] : []), ...fields].join(',');
    const { items } = await client.list({ resource, namespace }, { labelSelector: labels.join(','), fieldSelector });
    if (items.length === 0) context.warn(`No ${resource.kind} matches, so nothing was rolled back`);

    const outcomes: RollbackResult[] = [];
    const summary = (): { changed: boolean; rollback_info: Dict[] } => ({
      changed: outcomes.some(({ info }) => info.changed),
      rollback_info: outcomes.map(({ info }) => info),
    });
    try {
      for (const item of items) outcomes.push(await rollBack(client, context, resource, item));
    } catch (cause) {
      if (!(cause instanceof RunbookError) || outcomes.length === 0) throw cause;
      throw new ModuleError(cause.message, { cause, hint: cause.hint, result: summary() });
    }
    const diffs = outcomes.flatMap(({ diff }) => diff ?? []);
    return { ...summary(), diff: context.diffMode && diffs.length > 0 ? diffs : undefined };
  },
});
