/** The reads behind `k8s_info` and the `k8s` lookup. */
import { planOf } from '../plan.ts';
import { learnSecret } from '../redaction.ts';
import type { Dict } from '../values.ts';
import type { KubeClient, Selectors } from './client.ts';
import { nameOf, withMetadata } from './objects.ts';
import { isPreviewOnly } from './preview-store.ts';
import { labelFilter } from './selectors.ts';
import { type Collection, pathOf, targetOf } from './target.ts';
import { waitBeforeRead } from './read-after-write/reads.ts';

/** With a name, the selectors play no part. */
export interface Search extends Collection, Selectors {
  readonly name?: string | undefined;
  readonly metadataOnly?: boolean | undefined;
}

async function read(client: KubeClient, { resource, namespace, name, ...options }: Search): Promise<Dict[]> {
  if (name && resource.namespaced && !namespace) {
    client.context.warn(`${resource.kind} ${name} was not looked for: no namespace is given`);
    return [];
  }
  if (name) return [(await client.get({ resource, namespace, name }, options)) ?? []].flat();
  try {
    return (await client.list({ resource, namespace }, options)).items;
  } catch (error) {
    await client.rethrowUnlessMissing(error, resource);
    return [];
  }
}

/** What a search would find if the plan's earlier tasks had written. */
function asPlanned(client: KubeClient, search: Search, live: readonly Dict[]): Dict[] {
  const { objects, updated, deleted } = client.session.preview;
  const { resource, namespace, name, labelSelector, fieldSelector } = search;
  const pathTo = (object: Dict): string => pathOf(targetOf(resource, object));
  const found = new Map(live.map((object) => [pathTo(object), object]));
  const hasLabels = !name && labelSelector ? labelFilter([labelSelector]) : () => true;
  for (const [path, previewed] of [...objects, ...updated]) {
    const [, inNamespace] = /\/namespaces\/([^/]+)\/./.exec(path) ?? [];
    // A chart may leave an object's namespace to Helm.
    const object = inNamespace ? withMetadata(previewed, { namespace: inNamespace }) : previewed;
    if (object.kind !== resource.kind || (resource.namespaced && !inNamespace) || pathTo(object) !== path) continue;
    const isInScope =
      (!namespace || !resource.namespaced || inNamespace === namespace) && (!name || nameOf(object) === name);
    // Only the server can judge a field selector.
    if (isInScope && hasLabels(object) && (name || !fieldSelector || found.has(path))) found.set(path, object);
    else found.delete(path);
  }
  return [...found].filter(([path]) => !deleted.has(path)).map(([, object]) => object);
}

export async function findObjects(client: KubeClient, search: Search): Promise<Dict[]> {
  const isServed = !isPreviewOnly(client, search.resource);
  if (isServed) await waitBeforeRead(client, search);
  const live = isServed ? await read(client, search) : [];
  const objects = planOf(client.context) ? asPlanned(client, search, live) : live;
  for (const object of objects) learnSecret(object, client.context, 'read');
  return objects;
}
