import { ModuleError } from '../../module_utils/errors.ts';
import { connect, type KubeClient } from '../../module_utils/k8s/client.ts';
import { isSameKind } from '../../module_utils/k8s/discovery.ts';
import { isApiError } from '../../module_utils/k8s/errors.ts';
import { failingAs, failure, READ_FAILED } from '../../module_utils/k8s/failure.ts';
import { dependsOnPreview } from '../../module_utils/k8s/preview-store.ts';
import { hideFields } from '../../module_utils/k8s/hidden-fields.ts';
import { dictsAt, isLeaving } from '../../module_utils/k8s/objects.ts';
import { findObjects, type Search } from '../../module_utils/k8s/search.ts';
import { authSpec, waitForSpec, waitSpec } from '../../module_utils/k8s/spec.ts';
import { describeTarget, targetOf } from '../../module_utils/k8s/target.ts';
import { type FieldTest, parseFieldTests, warnOfUnusedKinds } from '../../module_utils/k8s/wait/fields.ts';
import { type Goal, goalOf } from '../../module_utils/k8s/wait/goals.ts';
import { LEAVING, READY, waiting } from '../../module_utils/k8s/wait/readiness.ts';
import { type WaitItem, waitForAll } from '../../module_utils/k8s/wait/wait.ts';
import { watch } from '../../module_utils/k8s/watch.ts';
import { defineModule, type ModuleContext, type ModuleResult } from '../../module_utils/module.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';
import type { Dict } from '../../module_utils/values.ts';

const spec = joinSpecs(authSpec, waitSpec, waitForSpec, {
  api_version: { type: 'str', default: 'v1', aliases: ['api', 'version'] },
  kind: { type: 'str', required: true },
  name: { type: 'str' },
  namespace: { type: 'str' },
  label_selectors: { type: 'list', elements: 'str', default: [] },
  field_selectors: { type: 'list', elements: 'str', default: [] },
  metadata_only: { type: 'bool', default: false },
  hidden_fields: { type: 'list', elements: 'str' },
});

type InfoParams = Params<typeof spec> & { readonly fields: readonly FieldTest[] };

/** Gives the first objects to match, or none when the time is up. */
async function awaitAny(client: KubeClient, search: Search, params: InfoParams, milliseconds: number): Promise<Dict[]> {
  const { name, resource, namespace } = search;
  if (name) {
    const item: WaitItem = {
      target: { resource, namespace, name },
      goal: (object) => (object ? READY : waiting('missing')),
    };
    await waitForAll(client, [item], { timeoutSeconds: milliseconds / 1000, pollSeconds: params.wait_sleep });
    return findObjects(client, search);
  }
  const timeUp = AbortSignal.timeout(Math.min(Math.max(Math.ceil(milliseconds), 0), 2 ** 31 - 1));
  const signal = AbortSignal.any([client.context.signal, timeUp]);
  try {
    for await (const event of watch(client, search, { ...search, signal, pollSeconds: params.wait_sleep })) {
      if (event.type === 'changed' || (event.type === 'listed' && event.items.length > 0)) break;
    }
  } catch (error) {
    if (!timeUp.aborted) throw error;
  }
  // A watch outlasts a server that is down, so only a read can tell that there really are none.
  return findObjects(client, search);
}

/** An old pod of a rollout can linger past the timeout. Other controllers replace a pod only once it has gone. */
function withoutReplaced(objects: Dict[]): Dict[] {
  const isReplaced = (pod: Dict): boolean =>
    isLeaving(pod) && dictsAt(pod, 'metadata', 'ownerReferences').some(({ kind }) => kind === 'ReplicaSet');
  const staying = objects.filter((object) => !isReplaced(object));
  return staying.length > 0 ? staying : objects;
}

/** A selector means whichever pods a workload has, so one that is on its way out is followed by its successor. */
function goalFor({ resource: { apiVersion, kind }, name }: Search, params: InfoParams, { warn }: ModuleContext): Goal {
  const goal = goalOf(params, { objects: [{ apiVersion, kind }], fields: params.fields, warn });
  const hasSuccessor = (pod: Dict): boolean => isLeaving(pod) && dictsAt(pod, 'metadata', 'ownerReferences').length > 0;
  if (name || kind !== 'Pod' || params.wait_condition?.type || params.fields.length > 0) return goal;
  return (pod, last) => (pod && hasSuccessor(pod) ? LEAVING : goal(pod, last));
}

function describeSearch({ resource, namespace, name, labelSelector, fieldSelector }: Search): string {
  if (name) return describeTarget({ resource, namespace, name });
  const selectors = [labelSelector, fieldSelector].filter(Boolean).join(',');
  return `a ${resource.kind}${namespace ? ` in ${namespace}` : ''}${selectors && ` that matches ${selectors}`}`;
}

/** Ansible succeeds with no resources, and playbooks test for that. Only `wait_for` is free to fail. */
function reportNoMatch(search: Search, params: InfoParams, context: ModuleContext): void {
  const message = `Waited ${params.wait_timeout} seconds for ${describeSearch(search)}, which did not appear`;
  if (params.fields.length > 0) throw new ModuleError(message, { notFound: true });
  context.warn(message);
}

/** Waits until something matches and all that match are ready. One that goes away meanwhile is left out. */
async function awaitReady(
  client: KubeClient,
  search: Search,
  params: InfoParams,
  context: ModuleContext,
): Promise<Dict[]> {
  const began = context.clock.now();
  const left = (): number => began + params.wait_timeout * 1000 - context.clock.now();
  const goal = goalFor(search, params, context);
  for (;;) {
    let found = await findObjects(client, search);
    if (found.length === 0 && left() > 0 && !dependsOnPreview(client, search)) {
      context.progress({ reason: `no ${search.resource.kind} matches yet` });
      found = await awaitAny(client, search, params, left());
    }
    if (found.length === 0 && !dependsOnPreview(client, search)) reportNoMatch(search, params, context);
    let someWent = false;
    const items = withoutReplaced(found).map((current): WaitItem => {
      const target = targetOf(search.resource, current);
      return {
        target,
        current,
        goal(object, last) {
          const readiness = goal(object, last);
          if (object || readiness.state === 'ready') return readiness;
          someWent = true;
          return READY;
        },
        onReason: (why) => context.progress({ reason: `${describeTarget(target)}: ${why}` }),
      };
    });
    const outcomes = await waitForAll(client, items, {
      timeoutSeconds: Math.max(left(), 0) / 1000,
      pollSeconds: params.wait_sleep,
    });
    const index = outcomes.findIndex(({ state }) => state === 'failed' || state === 'timeout');
    const [item, outcome] = [items[index], outcomes[index]];
    if (item && outcome) {
      const seconds = Math.floor((context.clock.now() - began) / 1000);
      const lead = `Failed to gather information about ${params.kind}(s) even after waiting for ${seconds} seconds`;
      throw new ModuleError(`${lead}: ${describeTarget(item.target)}: ${outcome.reason}`);
    }
    // What took the place of a deleted pod has to be ready too.
    if (!someWent) return outcomes.flatMap(({ object }) => (object ? [object] : []));
  }
}

function metadataOf({ apiVersion = null, kind = null, metadata = {} }: Dict): Dict {
  return { apiVersion, kind, metadata };
}

function noApi({ api_version: apiVersion, kind, wait, fields }: InfoParams, context: ModuleContext): ModuleResult {
  const msg = `Failed to find API for resource with apiVersion "${apiVersion}" and kind "${kind}"`;
  if (fields.length > 0 && !context.checkMode) throw new ModuleError(msg, { notFound: true });
  if (wait && !context.checkMode) context.warn(`${msg}, so nothing was waited for`);
  return { changed: false, resources: [], api_found: false, msg };
}

async function gather(client: KubeClient, search: Search, params: InfoParams, context: ModuleContext): Promise<Dict[]> {
  // Readiness shows only in the whole object.
  const waits = params.wait || params.fields.length > 0;
  try {
    return await (waits
      ? awaitReady(client, search, params, context)
      : findObjects(client, { ...search, metadataOnly: params.metadata_only }));
  } catch (error) {
    const selects = !search.name && Boolean(search.labelSelector || search.fieldSelector);
    if (!selects || !isApiError(error, 400) || error.reason !== 'BadRequest') throw failure(READ_FAILED, error);
    context.warn(`Nothing matches, as the server refuses the selectors: ${error.message}`);
    return [];
  }
}

export default defineModule({
  name: 'k8s_info',
  spec,
  checkMode: 'full',
  async run(given, context) {
    const params = { ...given, fields: parseFieldTests(given.wait_for) };
    const { kind, api_version: apiVersion, name } = params;
    const client = connect(params, context);
    const namespace = params.namespace || client.defaultNamespace;
    const selectors = {
      labelSelector: params.label_selectors.join(','),
      fieldSelector: params.field_selectors.join(','),
    };
    for (;;) {
      const resource = await failingAs(READ_FAILED, () => client.find(kind, apiVersion));
      if (!resource) return noApi(params, context);
      const found = await gather(client, { resource, namespace, name, ...selectors }, params, context);
      // An empty read may have shown that the kind's CRD was removed or replaced since the kind was looked up.
      if (found.length === 0 && !isSameKind(resource, await client.find(kind, apiVersion))) continue;
      warnOfUnusedKinds(params.fields, [{ kind: resource.kind }], context.warn);
      const shown = params.metadata_only ? found.map(metadataOf) : found;
      const resources = shown.map((object) => hideFields(object, params.hidden_fields));
      return { changed: false, resources, api_found: true };
    }
  },
});
