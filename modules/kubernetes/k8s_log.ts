import { ModuleError } from '../../module_utils/errors.ts';
import { connect, type KubeClient } from '../../module_utils/k8s/client.ts';
import { isApiError } from '../../module_utils/k8s/errors.ts';
import { dependsOnPreview, previewedObject } from '../../module_utils/k8s/preview-store.ts';
import { dictsAt, isLeaving, textAt } from '../../module_utils/k8s/objects.ts';
import { podSelectorOf } from '../../module_utils/k8s/selectors.ts';
import { authSpec, nameSpec } from '../../module_utils/k8s/spec.ts';
import { describeTarget, PODS, pathOf, type Target, targetOf } from '../../module_utils/k8s/target.ts';
import { waitBeforeRead } from '../../module_utils/k8s/read-after-write/reads.ts';
import { defineModule } from '../../module_utils/module.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';

const spec = joinSpecs(
  authSpec,
  { ...nameSpec, kind: { type: 'str', default: 'Pod' } },
  {
    label_selectors: { type: 'list', elements: 'str', default: [] },
    container: { type: 'str' },
    all_containers: { type: 'bool' },
    since_seconds: { type: 'str' },
    previous: { type: 'bool', default: false },
    tail_lines: { type: 'int' },
  },
);

async function firstPod(
  client: KubeClient,
  namespace: string | undefined,
  labelSelector: string,
): Promise<Target | undefined> {
  await waitBeforeRead(client, { resource: PODS, namespace });
  const { items } = await client.list({ resource: PODS, namespace }, { labelSelector });
  const pod = items.find((item) => !isLeaving(item)) ?? items[0];
  if (!pod && dependsOnPreview(client, { resource: PODS, namespace })) return undefined;
  if (!pod)
    throw new ModuleError(`No pods in namespace ${namespace ?? '(any)'} matched selector ${labelSelector}`, {
      notFound: true,
    });
  return targetOf(PODS, pod);
}

/**
 * The object whose log is meant: the one named if it has a log, else a pod that it or the selectors pick. There is none
 * for an object that check mode has only previewed.
 */
async function findSource(client: KubeClient, params: Params<typeof spec>): Promise<Target | undefined> {
  const { name, label_selectors: selectors } = params;
  const namespace = params.namespace || client.defaultNamespace;
  if (name && selectors.length > 0) throw new ModuleError('Only one of name or label_selectors can be provided');
  const resource = await client.resolve(params.kind, params.api_version);
  if (name && namespace && previewedObject(client, { resource, namespace, name })) return undefined;
  if (resource.subresources.includes('log')) {
    if (selectors.length > 0) return firstPod(client, namespace, selectors.join(','));
    if (!name) throw new ModuleError('name must be provided for resources that do not support namespaced base url');
    return { resource, namespace, name };
  }
  if (!name) throw new ModuleError('name must be provided for resources that do not support the log subresource');
  const target = { resource, namespace, name };
  const owner = await client.get(target);
  if (!owner) throw new ModuleError(`${describeTarget(target)} not found.`, { notFound: true });
  const selector = podSelectorOf(owner);
  if (!selector) {
    throw new ModuleError(`${describeTarget(target)} does not support the log subresource, and has no Pod selector`);
  }
  return firstPod(client, namespace, selector);
}

async function containersOf(client: KubeClient, source: Target): Promise<(string | undefined)[]> {
  const pod = await client.json({ path: pathOf(source) });
  return dictsAt(pod, 'spec', 'containers').map((container) => textAt(container, 'name'));
}

export default defineModule({
  name: 'k8s_log',
  spec,
  mutuallyExclusive: [['container', 'all_containers']],
  checkMode: 'full',
  async run(params, context) {
    const client = connect(params, context);
    const source = await findSource(client, params);
    if (!source) return { changed: false, log: '', log_lines: [''] };
    const read = (container: string | undefined): Promise<Buffer> =>
      client.request({
        path: pathOf({ ...source, subresource: 'log' }),
        accept: '*/*',
        query: {
          container: container || undefined,
          sinceSeconds: params.since_seconds || undefined,
          tailLines: params.tail_lines || undefined,
          previous: params.previous || undefined,
        },
      });
    try {
      const containers = params.all_containers ? await containersOf(client, source) : [params.container];
      const log = Buffer.concat(await Promise.all(containers.map(read))).toString();
      return { changed: false, log, log_lines: log.split('\n') };
    } catch (cause) {
      if (!isApiError(cause)) throw cause;
      if (cause.notFound && !params.all_containers) {
        throw new ModuleError(`${describeTarget(source)} not found.`, { cause });
      }
      throw new ModuleError(`Unable to retrieve log from Pod due to: ${cause.message}`, { cause, hint: cause.hint });
    }
  },
});
