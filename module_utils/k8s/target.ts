/** The address of an object or a collection. */
import { RunbookError } from '../errors.ts';
import type { Dict } from '../values.ts';
import { type ApiResource, apiPath } from './discovery.ts';
import { nameOf, namespaceOf } from './objects.ts';

/** The namespace is ignored for a cluster-wide kind. Without one, a list covers all namespaces. */
export interface Collection {
  readonly resource: ApiResource;
  readonly namespace?: string | undefined;
}

export interface Target extends Collection {
  readonly name: string;
  readonly subresource?: string | undefined;
}

/** Kinds that every cluster serves, which need no discovery. */
export const PODS: ApiResource = { apiVersion: 'v1', kind: 'Pod', plural: 'pods', namespaced: true };
export const NODES: ApiResource = { apiVersion: 'v1', kind: 'Node', plural: 'nodes', namespaced: false };
export const SECRETS: ApiResource = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets', namespaced: true };
export const CONFIG_MAPS: ApiResource = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespaced: true };
export const SERVICE_ACCOUNTS: ApiResource = {
  apiVersion: 'v1',
  kind: 'ServiceAccount',
  plural: 'serviceaccounts',
  namespaced: true,
};
export const NAMESPACES: ApiResource = { apiVersion: 'v1', kind: 'Namespace', plural: 'namespaces', namespaced: false };
export const CRDS: ApiResource = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
  namespaced: false,
};

export function targetOf(resource: ApiResource, object: Dict): Target {
  return { resource, namespace: resource.namespaced ? namespaceOf(object) : undefined, name: nameOf(object) };
}

function segment(text: string): string {
  // Servers and proxies resolve these before routing, escaped or not, so they would address something else.
  if (text === '' || text === '.' || text === '..' || text.includes('/')) {
    throw new RunbookError(`'${text}' is not a valid name: it may not be empty, '.' or '..', or contain '/'`);
  }
  return `/${encodeURIComponent(text)}`;
}

export function requireNamespace({ resource, namespace }: Collection): void {
  if (resource.namespaced && !namespace) {
    throw new RunbookError(`Namespace is required for ${resource.apiVersion}.${resource.kind}`, {
      hint: 'Set metadata.namespace or the namespace option.',
    });
  }
}

export function pathOf(target: Collection | Target): string {
  const { resource, namespace } = target;
  const scope = resource.namespaced && namespace ? `/namespaces${segment(namespace)}` : '';
  const collection = `${apiPath(resource.apiVersion)}${scope}/${resource.plural}`;
  if (!('name' in target)) return collection;
  requireNamespace(target);
  return `${collection}${segment(target.name)}${target.subresource ? `/${target.subresource}` : ''}`;
}

/** Such as `Deployment shop/web`. */
export function describeTarget({ resource, namespace, name }: Target): string {
  return `${resource.kind} ${resource.namespaced && namespace ? `${namespace}/` : ''}${name}`;
}
