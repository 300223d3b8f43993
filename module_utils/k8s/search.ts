/** The reads behind `k8s_info` and the `k8s` lookup. */
import { learnSecret } from '../redaction.ts';
import type { Dict } from '../values.ts';
import type { KubeClient, Selectors } from './client.ts';
import { isPreviewOnly } from './preview-store.ts';
import type { Collection } from './target.ts';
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

export async function findObjects(client: KubeClient, search: Search): Promise<Dict[]> {
  if (isPreviewOnly(client, search.resource)) return [];
  await waitBeforeRead(client, search);
  const objects = await read(client, search);
  for (const object of objects) learnSecret(object, client.context, 'read');
  return objects;
}
