/** Namespaces and CRDs, which other objects need before they can be written or even dry-run. */
import type { Dict } from '../values.ts';
import type { KubeClient } from './client.ts';
import type { ApiResource } from './discovery.ts';
import { isApiError } from './errors.ts';
import type { Preview } from './session.ts';
import { type Collection, pathOf, SERVICE_ACCOUNTS, type Target, targetOf } from './target.ts';
import { dictsAt, groupKindOf, groupOf, nameOf, namespaceOf, textAt } from './objects.ts';

export const CRD = 'CustomResourceDefinition.apiextensions.k8s.io';

const MISSING_OBJECT = /([\w.]+) "([^"]+)" not found|no (\w+) with name (\S+) was found/;

function kindsDefinedBy(crd: Dict): ApiResource[] {
  return dictsAt(crd, 'spec', 'versions')
    .filter((version) => version.served)
    .map((version) => ({
      apiVersion: `${textAt(crd, 'spec', 'group')}/${textAt(version, 'name')}`,
      kind: textAt(crd, 'spec', 'names', 'kind') ?? '',
      plural: textAt(crd, 'spec', 'names', 'plural') ?? '',
      namespaced: textAt(crd, 'spec', 'scope') === 'Namespaced',
    }));
}

/** A new namespace comes with a service account, which playbooks go on to patch. */
function noteNamespace({ namespaces, objects }: Preview, namespace: string, previewed: boolean): void {
  const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default', namespace } };
  const path = pathOf(targetOf(SERVICE_ACCOUNTS, account));
  if (previewed) {
    namespaces.add(namespace);
    if (!objects.has(path)) objects.set(path, account);
  } else if (namespaces.delete(namespace)) {
    objects.delete(path);
  }
}

/**
 * Call after writing an object, or previewing the write. A real CRD's kinds are then waited for when they are needed;
 * a previewed Namespace or CRD is remembered for the rest of the run.
 */
export function noteWritten({ session, context }: KubeClient, object: Dict): void {
  const kind = groupKindOf(object);
  if (kind === 'Namespace') noteNamespace(session.preview, nameOf(object), context.checkMode);
  for (const resource of kind === CRD ? kindsDefinedBy(object) : []) {
    if (context.checkMode) session.preview.kinds.push(resource);
    else session.definedAt.set(`${resource.kind}.${groupOf(resource.apiVersion)}`, context.clock.now());
    session.discovery.forget(resource.apiVersion);
  }
}

/** Call in check mode for an object that something else, such as Helm, would have created in `namespace`. */
export async function notePreviewed(client: KubeClient, object: Dict, namespace: string): Promise<void> {
  const [kind = '', apiVersion = 'v1'] = [textAt(object, 'kind'), textAt(object, 'apiVersion')];
  const resource = previewedKind(client, kind, apiVersion) ?? (await client.find(kind, apiVersion));
  if (!resource || !nameOf(object)) return;
  const target = { resource, name: nameOf(object), namespace: namespaceOf(object) ?? namespace };
  client.session.preview.objects.set(pathOf(target), object);
}

/** Call after deleting an object. */
export function noteDeleted({ session }: KubeClient, object: Dict): void {
  for (const resource of groupKindOf(object) === CRD ? kindsDefinedBy(object) : []) {
    session.definedAt.delete(`${resource.kind}.${groupOf(resource.apiVersion)}`);
    session.discovery.forget(resource.apiVersion);
  }
}

/** In check mode, a kind that is not served but would be by now. */
function previewedKind(client: KubeClient, kind: string, apiVersion: string): ApiResource | undefined {
  const name = kind.toLowerCase();
  return (client.context.checkMode ? client.session.preview.kinds : []).find(
    (each) => `/${each.apiVersion}`.endsWith(`/${apiVersion}`) && [each.kind.toLowerCase(), each.plural].includes(name),
  );
}

/** Whether a dry run failed only for want of a namespace that would exist by now. */
function lacksPreviewedNamespace(client: KubeClient, error: unknown): boolean {
  if (!client.context.checkMode || !isApiError(error) || !error.notFound) return false;
  const name = textAt(error.body, 'details', 'name') ?? '';
  return textAt(error.body, 'details', 'kind') === 'namespaces' && client.session.preview.namespaces.has(name);
}

/** Whether a dry run failed only for want of anything that would exist by now, such as a pod's service account. */
export function lacksPreviewed(client: KubeClient, error: unknown): boolean {
  if (lacksPreviewedNamespace(client, error)) return true;
  if (!client.context.checkMode || !isApiError(error, 403, 404)) return false;
  const [, kind, name, classKind, className] = MISSING_OBJECT.exec(error.message) ?? [];
  const wanted = (kind ?? classKind)?.toLowerCase();
  return [...client.session.preview.objects.values()].some(
    (object) =>
      nameOf(object) === (name ?? className) && wanted?.startsWith(textAt(object, 'kind')?.toLowerCase() ?? ''),
  );
}

/** In check mode, an object that does not exist but would by now. */
export function previewedObject(client: KubeClient, target: Target): Dict | undefined {
  return client.context.checkMode ? client.session.preview.objects.get(pathOf(target)) : undefined;
}

/** As `client.resolve`, but in check mode a previewed kind counts too. */
export async function resolveKind(client: KubeClient, kind: string, apiVersion: string): Promise<ApiResource> {
  const previewed = previewedKind(client, kind, apiVersion);
  return previewed ? ((await client.find(kind, apiVersion)) ?? previewed) : client.resolve(kind, apiVersion);
}

/** Whether a kind exists only in the preview, so that the server can say nothing about its objects. */
export function isPreviewOnly(client: KubeClient, resource: ApiResource): boolean {
  return client.session.preview.kinds.includes(resource);
}

/** In check mode, whether a collection may be empty only because earlier tasks did not really write. */
export function dependsOnPreview(
  { context, session: { preview } }: KubeClient,
  { resource, namespace }: Collection,
): boolean {
  if (!context.checkMode) return false;
  const prefix = namespace && resource.namespaced ? `/namespaces/${namespace}/` : `${pathOf({ resource })}/`;
  return [...preview.objects.keys()].some((path) => path.includes(prefix));
}

/** In check mode, whether an object that exists would have been deleted by now. */
export function isPreviewedGone({ context, session }: KubeClient, target: Target): boolean {
  return context.checkMode && session.preview.deleted.has(pathOf(target));
}
