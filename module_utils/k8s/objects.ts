/** Reading Kubernetes objects, which are raw JSON and may lack any field. */
import { OWNER_ANNOTATION, type LiveIdentity } from '../resources.ts';
import { type Dict, dictGet, Float, isDict, type Value } from '../values.ts';

export function valueAt(value: Value | undefined, ...path: readonly string[]): Value | undefined {
  let found = value;
  for (const key of path) found = isDict(found) ? dictGet(found, key) : undefined;
  return found;
}

export function textAt(value: Value | undefined, ...path: readonly string[]): string | undefined {
  const found = valueAt(value, ...path);
  return typeof found === 'string' ? found : undefined;
}

export function numberAt(value: Value | undefined, ...path: readonly string[]): number | undefined {
  const found = valueAt(value, ...path);
  return typeof found === 'number' ? found : undefined;
}

/** Empty when absent. */
export function dictAt(value: Value | undefined, ...path: readonly string[]): Dict {
  const found = valueAt(value, ...path);
  return isDict(found) ? found : {};
}

/** The maps in a list; empty when absent. */
export function dictsAt(value: Value | undefined, ...path: readonly string[]): Dict[] {
  const found = valueAt(value, ...path);
  return Array.isArray(found) ? found.filter(isDict) : [];
}

/** The strings in a list; empty when absent. */
export function textsAt(value: Value | undefined, ...path: readonly string[]): string[] {
  const found = valueAt(value, ...path);
  return Array.isArray(found) ? found.filter((item) => typeof item === 'string') : [];
}

export function nameOf(object: Dict): string {
  return textAt(object, 'metadata', 'name') ?? '';
}

export function namespaceOf(object: Dict): string | undefined {
  return textAt(object, 'metadata', 'namespace') || undefined;
}

export function uidOf(object: Dict): string {
  return textAt(object, 'metadata', 'uid') ?? '';
}

export function versionOf(object: Dict): string {
  return textAt(object, 'metadata', 'resourceVersion') ?? '';
}

/** Empty for the core group. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** Such as `Deployment.apps`, or `Pod`. Custom resources may reuse a built-in kind's name. */
export function groupKindOf(object: Dict): string {
  const group = groupOf(textAt(object, 'apiVersion') ?? '');
  return `${textAt(object, 'kind') ?? ''}${group && `.${group}`}`;
}

export function conditionOf(object: Dict, type: string): Dict | undefined {
  return dictsAt(object, 'status', 'conditions').find((condition) => condition.type === type);
}

export function liveIdentityOf(object: Dict): LiveIdentity {
  return { uid: uidOf(object), owner: textAt(object, 'metadata', 'annotations', OWNER_ANNOTATION) };
}

/** Equality as JSON: key order does not count, and `1.0` is `1`. */
export function sameJson(a: Value | undefined, b: Value | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => sameJson(item, b[i]));
  if (isDict(a) && isDict(b)) {
    const keys = Object.keys(a);
    return keys.length === Object.keys(b).length && keys.every((key) => sameJson(a[key], dictGet(b, key)));
  }
  return (a instanceof Float ? a.value : a) === (b instanceof Float ? b.value : b);
}

/** A shallow copy without some keys. */
export function without(dict: Dict, ...keys: readonly string[]): Dict {
  const copy = { ...dict };
  for (const key of keys) delete copy[key];
  return copy;
}

/** A shallow copy with fields set in its metadata. */
export function withMetadata(object: Dict, fields: Dict): Dict {
  return { ...object, metadata: { ...dictAt(object, 'metadata'), ...fields } };
}

export function withAnnotation(object: Dict, name: string, value: string | null): Dict {
  return withMetadata(object, { annotations: { ...dictAt(object, 'metadata', 'annotations'), [name]: value } });
}

export function withoutAnnotations(object: Dict, ...names: readonly string[]): Dict {
  const { annotations: all, ...metadata } = dictAt(object, 'metadata');
  if (!isDict(all) || !names.some((name) => Object.hasOwn(all, name))) return object;
  const annotations = without(all, ...names);
  return { ...object, metadata: Object.keys(annotations).length > 0 ? { ...metadata, annotations } : metadata };
}

/** Whether an object is being deleted. */
export function isLeaving(object: Dict): boolean {
  return valueAt(object, 'metadata', 'deletionTimestamp') !== undefined;
}
