/** `apply: true`: a merge of what was last applied, what is wanted now and what is live. */
import { compactJson, parseJson } from '../../json.ts';
import { pythonJson } from '../../python/json.ts';
import { type Dict, dictFrom, dictGet, isDict, type Value } from '../../values.ts';
import { dictAt, sameJson, textAt, withAnnotation, withoutAnnotations } from '../objects.ts';
import { keyedItems, matcher, type Shape, shapeAt, shapeOf, unmentioned } from './keyed-lists.ts';
import { foldStringData } from './unchanged.ts';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** The server allows 256 KiB for all annotations together; some is left for others to use. */
const ANNOTATION_BYTES = 240 * 1024;

/** Maps that others add to. Dropping one from a definition removes only the keys that it had. */
const SHARED_MAPS = new Set(['labels', 'annotations', 'data', 'binaryData']);

/** RFC 7386. */
export function mergePatch(target: Value | undefined, patch: Dict): Dict {
  const merged = new Map(Object.entries(isDict(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else merged.set(key, isDict(value) ? mergePatch(merged.get(key), value) : value);
  }
  return dictFrom(merged);
}

function mergeList(last: Value | undefined, wanted: Value, live: Value | undefined, shape: Shape | undefined): Value {
  const [wantedItems, liveItems] = [keyedItems(wanted, shape), keyedItems(live, shape)];
  if (!wantedItems || !liveItems) return wanted;
  const lastItems = keyedItems(last, shape) ?? [];
  const [findLast, findLive] = [matcher(lastItems, shape), matcher(liveItems, shape)];
  const merged = wantedItems.map((item) => {
    const [lastItem, liveItem] = [findLast(item), findLive(item)];
    return lastItem && liveItem ? mergePatch(liveItem, patchBetween(lastItem, item, liveItem, shape)) : item;
  });
  const others = unmentioned(liveItems, shape, wantedItems, lastItems);
  if (unmentioned(wantedItems, shape, liveItems).length > 0) return [...merged, ...others];
  // Others' items keep their places, so that a sidecar injected at the front does not make every run a change.
  for (const item of others) merged.splice(liveItems.indexOf(item), 0, item);
  return merged;
}

/** Whether a definition picks another alternative than the live one: a strategy by its `type`, a named item by its source. */
function choosesAnew(wanted: Dict, live: Dict, shape: Shape): boolean {
  if (!shape.key) return Boolean(wanted.type) && wanted.type !== live.type;
  return Object.entries(wanted).some(([key, value]) => value !== null && !Object.hasOwn(live, key));
}

/** The name that a patch left alone would bring the old value back. */
function writeBothNames(patch: Map<string, Value>, names: readonly [string, string], live: Dict): void {
  const [stated, ...others] = names.filter((name) => patch.has(name));
  if (stated === undefined || others.length > 0) return;
  for (const name of names) if (Object.hasOwn(live, name)) patch.set(name, patch.get(stated) ?? null);
}

function patchBetween(last: Dict, wanted: Dict, live: Dict, shape: Shape | undefined): Dict {
  const patch = new Map<string, Value>();
  for (const [key, was] of Object.entries(last)) {
    const now = dictGet(live, key);
    if (now === undefined || was === null) continue;
    const shared = SHARED_MAPS.has(key) && isDict(was) && isDict(now);
    patch.set(key, shared ? patchBetween(was, {}, now, undefined) : null);
  }
  for (const [key, value] of Object.entries(wanted)) {
    const inner = shapeAt(shape, key);
    patch.set(
      key,
      isDict(value)
        ? patchBetween(dictAt(last, key), value, dictAt(live, key), inner)
        : mergeList(dictGet(last, key), value, dictGet(live, key), inner),
    );
  }
  if (shape?.exclusive && choosesAnew(wanted, live, shape)) {
    for (const key of Object.keys(live)) if (!patch.has(key)) patch.set(key, null);
  }
  if (shape?.synonyms) writeBothNames(patch, shape.synonyms, live);
  return dictFrom(patch);
}

/** The JSON merge patch that sets all that is wanted, removes what no longer is, and keeps what others added. */
export function threeWayPatch(last: Dict, wanted: Dict, live: Dict): Dict {
  return patchBetween(foldStringData(last), foldStringData(wanted), live, shapeOf(live));
}

export function lastAppliedOf(live: Dict): Dict | undefined {
  try {
    const last = parseJson(textAt(live, 'metadata', 'annotations', LAST_APPLIED) ?? 'null');
    return isDict(last) ? last : undefined;
  } catch {
    return undefined;
  }
}

/** The keys of a definition, which is all that a later apply needs to know what was dropped. */
function outline(value: Value, shape: Shape | undefined): Value {
  if (Array.isArray(value)) return keyedItems(value, shape)?.map((item) => outline(item, shape)) ?? [];
  if (!isDict(value)) return typeof value === 'string' ? '' : value;
  const identifies = (key: string): boolean => key === shape?.key || (key === 'protocol' && shape?.byProtocol === true);
  return dictFrom(
    Object.entries(value).map(([key, item]) => [key, identifies(key) ? item : outline(item, shapeAt(shape, key))]),
  );
}

/** The definition with its last-applied annotation, which is null in the rare case that not even its keys fit. */
export function recordApplied(definition: Dict, live?: Dict): Dict {
  const plain = withoutAnnotations(definition, LAST_APPLIED);
  // Through JSON first, since a key such as a port number cannot be sorted among words.
  const encode = (value: Value): string =>
    pythonJson(parseJson(compactJson(value)), { sortKeys: true, separators: [',', ':'] });
  const room = ANNOTATION_BYTES - encode(dictAt(plain, 'metadata', 'annotations')).length;
  let text = encode(plain);
  if (text.length > room) {
    const { apiVersion = null, kind = null } = plain;
    text = encode({ ...(outline(plain, shapeOf(plain)) as Dict), apiVersion, kind });
  }
  const previous = textAt(live, 'metadata', 'annotations', LAST_APPLIED);
  if (live && previous !== undefined && previous !== text) {
    // kubectl writes the same record with other spacing and an empty map of annotations.
    const tidy = (record: Dict): Dict => withAnnotation(record, LAST_APPLIED, '');
    if (sameJson(tidy(lastAppliedOf(live) ?? {}), tidy(plain))) text = previous;
  }
  return withAnnotation(plain, LAST_APPLIED, text === previous || text.length <= room ? text : null);
}
