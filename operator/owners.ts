/** How an object names the custom resource that it belongs to. */
import { dictAt, dictsAt, groupOf, namespaceOf, textAt } from '../module_utils/k8s/objects.ts';
import type { ApiResource } from '../module_utils/k8s/discovery.ts';
import type { Dict } from '../module_utils/values.ts';

export const OWNER_NAME = 'operator-sdk/primary-resource';
export const OWNER_TYPE = 'operator-sdk/primary-resource-type';

export interface Owner {
  readonly resource: ApiResource;
  readonly namespace: string | undefined;
  readonly name: string;
  readonly uid: string;
}

/** What is added to an object's metadata. */
export interface Marks {
  readonly ownerReferences: readonly Dict[];
  readonly annotations: Readonly<Record<string, string>>;
}

export interface NamedOwner {
  /** As `typeOf` gives it. */
  readonly type: string;
  /** For a reference, the object's own. */
  readonly namespace: string | undefined;
  readonly name: string;
}

/** Such as `Shop.example.com`. */
export function typeOf({ apiVersion, kind }: Pick<ApiResource, 'apiVersion' | 'kind'>): string {
  const group = groupOf(apiVersion);
  return group ? `${kind}.${group}` : kind;
}

export function typeOfReference(reference: Dict): string {
  return typeOf({ apiVersion: textAt(reference, 'apiVersion') ?? '', kind: textAt(reference, 'kind') ?? '' });
}

/** A reference cannot lead out of its namespace, so an object elsewhere gets annotations. */
export function marksOf({ resource, namespace, name, uid }: Owner, childNamespace: string | undefined): Marks {
  if (namespace === undefined || namespace === childNamespace) {
    return { ownerReferences: [{ apiVersion: resource.apiVersion, kind: resource.kind, name, uid }], annotations: {} };
  }
  return { ownerReferences: [], annotations: { [OWNER_NAME]: `${namespace}/${name}`, [OWNER_TYPE]: typeOf(resource) } };
}

export function ownersOf(object: Dict): NamedOwner[] {
  const owners = dictsAt(object, 'metadata', 'ownerReferences').map((reference) => ({
    type: typeOfReference(reference),
    namespace: namespaceOf(object),
    name: textAt(reference, 'name') ?? '',
  }));
  const annotations = dictAt(object, 'metadata', 'annotations');
  const [type, path] = [textAt(annotations, OWNER_TYPE), textAt(annotations, OWNER_NAME)?.split('/')];
  if (type && path) owners.push({ type, namespace: path.at(-2), name: path.at(-1) ?? '' });
  return owners;
}
