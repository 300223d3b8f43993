/** Which fields of an object its release has a say in, and where the live object departs from them. */
import { dictAt, groupKindOf, valueAt, withMetadata, without } from '../k8s/objects.ts';
import { foldStringData } from '../k8s/write/unchanged.ts';
import { type Dict, dictFrom, dictGet, isDict, type Value } from '../values.ts';
import type { Release } from './release.ts';
import { asDict, asList, canonical, type Path } from './tree.ts';

/** Where `live` does not hold what `wanted` states. The server drops most zero values, so an absent field equals one. */
export function departures(wanted: Value, live: Value | undefined, path: Path = []): Path[] {
  if (isDict(wanted)) {
    return Object.entries(wanted).flatMap(([key, item]) => departures(item, valueAt(live, key), [...path, key]));
  }
  if (Array.isArray(wanted)) {
    const items = asList(live);
    if (items.length !== wanted.length) return [path];
    return wanted.flatMap((item, index) => departures(item, items[index], [...path, index]));
  }
  const same = live === undefined || live === null ? !wanted : canonical(wanted) === canonical(live);
  return same ? [] : [path];
}

/** Whether a stated zero value is absent. Only the server knows if it dropped that, or someone removed it. */
export function lacksZero(wanted: Value, live: Value | undefined): boolean {
  if (live === undefined) return wanted !== null;
  if (Array.isArray(wanted)) return wanted.some((item, index) => lacksZero(item, asList(live)[index]));
  return Object.entries(asDict(wanted)).some(([key, item]) => {
    // Charts leave these empty all the time, and the server never stores them so.
    const isEmptyMarks = (key === 'labels' || key === 'annotations') && canonical(item) === '{}';
    return !isEmptyMarks && lacksZero(item, valueAt(live, key));
  });
}

/** The items of a manifest's list that a live item may come from. Others may have added items before it. */
function sourcesOf(item: Value | undefined, lists: readonly Value[]): Value[] {
  const name = valueAt(item, 'name');
  return lists.flatMap(asList).filter((each) => valueAt(each, 'name') === undefined || valueAt(each, 'name') === name);
}

/** Where two of the server's objects differ. A field that only `live` has counts if one of `sources` states it. */
export function differences(
  restored: Value | undefined,
  live: Value | undefined,
  sources: readonly Value[],
  path: Path = [],
): Path[] {
  if (restored === undefined) return live !== undefined && sources.length > 0 ? [path] : [];
  if (isDict(restored) && isDict(live)) {
    return Object.keys({ ...restored, ...live }).flatMap((key) => {
      const below = sources.map((source) => valueAt(source, key)).filter((source) => source !== undefined);
      return differences(dictGet(restored, key), dictGet(live, key), below, [...path, key]);
    });
  }
  if (Array.isArray(restored) && Array.isArray(live) && restored.length === live.length) {
    return restored.flatMap((item, index) =>
      differences(item, live[index], sourcesOf(item, sources), [...path, index]),
    );
  }
  return live !== undefined && canonical(restored) === canonical(live) ? [] : [path];
}

type BlankTest = (key: string, value: Value) => boolean;

function isEmpty(value: Value): boolean {
  return value === '' || value === 0 || (Array.isArray(value) && value.length === 0);
}

/** What the cluster allocates or collects. A blank `protocol` is the key of no port that it stores. */
const FILLED_BY_CLUSTER =
  /^(?:clusterIPs?|ipFamilies|nodePort|healthCheckNodePort|volumeName|nodeName|subsets|protocol)$/;

/** The blanks that charts leave for others to fill. Any other empty value is a setting. */
function placeholdersOf(object: Dict): BlankTest {
  const kind = groupKindOf(object);
  return (key, value) => {
    if (kind === 'ConfigMap') return false;
    // A webhook starts as Ignore, and its server or a hook sets Fail once it answers.
    if (key === 'caBundle' || (key === 'failurePolicy' && value === 'Ignore')) return true;
    if (!isEmpty(value)) return false;
    // Writing the blank back would destroy a password or a certificate that a controller has made.
    if (kind === 'Secret') return value === '';
    if (kind === 'ServiceAccount') return key === 'secrets' || key === 'imagePullSecrets';
    return key === 'rules' ? object.aggregationRule !== undefined : FILLED_BY_CLUSTER.test(key);
  };
}

/** For an object that refuses to have a blank written back: admission filled it at creation, as a Pod's tolerations. */
export const anyBlank: BlankTest = (key, value) => value !== 0 && key !== 'value' && isEmpty(value);

export function withoutFilledBlanks(wanted: Value, live: Value | undefined, isBlank: BlankTest): Value {
  if (Array.isArray(wanted)) {
    const items = asList(live);
    const liveOf = (item: Value, index: number): Value | undefined =>
      items.find((each) => valueAt(item, 'name') !== undefined && valueAt(each, 'name') === valueAt(item, 'name')) ??
      items[index];
    return wanted.map((item, index) => withoutFilledBlanks(item, liveOf(item, index), isBlank));
  }
  if (!isDict(wanted)) return wanted;
  const kept = Object.entries(wanted).filter(
    ([key, value]) => value !== null && !(isBlank(key, value) && departures(value, valueAt(live, key)).length > 0),
  );
  return dictFrom(kept.map(([key, value]) => [key, withoutFilledBlanks(value, valueAt(live, key), isBlank)]));
}

/** The object as Helm sends it, with the marks by which Helm knows it for its own. */
export function asHelmWrites(wanted: Dict, release: Release): Dict {
  const marked = withMetadata(without(wanted, 'status'), {
    labels: { ...dictAt(wanted, 'metadata', 'labels'), 'app.kubernetes.io/managed-by': 'Helm' },
    annotations: {
      ...dictAt(wanted, 'metadata', 'annotations'),
      'meta.helm.sh/release-name': release.name,
      'meta.helm.sh/release-namespace': release.namespace,
    },
  });
  return foldStringData(marked);
}

/** A NetworkPolicy speaks through what it leaves out: no rule denies all, and an empty selector means every pod. */
function completePolicy(spec: Dict, live: Dict): Dict {
  const rules = ['ingress', 'egress'].filter((key) => live[key] !== undefined).map((key): [string, Value] => [key, []]);
  const selector = dictAt(spec, 'podSelector');
  const added = (own: Dict, present: Dict): Dict =>
    dictFrom(
      Object.keys(present)
        .filter((key) => !Object.hasOwn(own, key))
        .map((key) => [key, null]),
    );
  const podSelector = { ...added(selector, dictAt(live, 'podSelector')), ...selector };
  if (isDict(selector.matchLabels)) {
    podSelector.matchLabels = {
      ...added(selector.matchLabels, dictAt(live, 'podSelector', 'matchLabels')),
      ...selector.matchLabels,
    };
  }
  return { ...dictFrom(rules), ...spec, podSelector };
}

/** The fields that the release has a say in. A null among them is a live field that has to go. */
export function statedFields(wanted: Dict, live: Dict, release: Release): Dict {
  const object = asDict(withoutFilledBlanks(asHelmWrites(wanted, release), live, placeholdersOf(wanted)));
  const fields: Dict = { ...object, metadata: without(dictAt(object, 'metadata'), 'namespace') };
  if (groupKindOf(wanted) !== 'NetworkPolicy.networking.k8s.io') return fields;
  return { ...fields, spec: completePolicy(dictAt(fields, 'spec'), dictAt(live, 'spec')) };
}
