/** Keeps a patch from losing list items that the definition does not mention. */
import { type Dict, dictFrom, dictGet, isDict, type Value } from '../../values.ts';
import { dictAt, without } from '../objects.ts';
import {
  identityOf,
  keyedItems,
  matcher,
  type Shape,
  serverKeyOf,
  shapeAt,
  shapeOf,
  unmentioned,
} from './keyed-lists.ts';
import { mergePatch } from './three-way.ts';
import { contains } from './unchanged.ts';

function repeatsKey(items: readonly Dict[], shape: Shape | undefined): boolean {
  return new Set(items.map((item) => serverKeyOf(item, shape))).size < items.length;
}

/** An item as the server would store it. */
function asStored(item: Dict): Dict {
  const isDropped = (key: string, value: Value): boolean => value === null || (key === 'value' && value === '');
  return dictFrom(Object.entries(item).filter(([key, value]) => !isDropped(key, value)));
}

function isSameItem(live: Dict | undefined, item: Dict): boolean {
  const stored = asStored(item);
  return contains(live, stored, undefined) && Object.keys(live ?? {}).every((key) => Object.hasOwn(stored, key));
}

/** Gives `undefined` for a list that is better left out: the server would move its repeats together, and restart pods. */
function protectList(wanted: Dict[], live: Dict[], shape: Shape | undefined): Value | undefined {
  const findLive = matcher(live, shape);
  const others = unmentioned(live, shape, wanted);
  const ambiguous =
    repeatsKey([...wanted, ...others], shape) && !shape?.fields && !wanted.some((item) => '$patch' in item);
  if (!ambiguous) return wanted.map((item) => protect(item, findLive(item) ?? {}, shape));
  const mergePort = (port: Dict): Dict => mergePatch(findLive(port), port.nodePort ? port : without(port, 'nodePort'));
  const merged = shape?.byProtocol ? wanted.map(mergePort) : [...wanted];
  for (const item of others) merged.splice(live.indexOf(item), 0, item);
  const idle = merged.length === live.length && merged.every((item, index) => isSameItem(live[index], item));
  return idle ? undefined : [...merged, { $patch: 'replace' }];
}

function protect(patch: Dict, live: Dict, shape: Shape | undefined): Dict {
  if (!shape?.fields || '$patch' in patch) return patch;
  return dictFrom(
    Object.entries(patch).flatMap(([key, value]): [string, Value][] => {
      const inner = shapeAt(shape, key);
      const [wanted, present] = [keyedItems(value, inner), keyedItems(dictGet(live, key), inner)];
      if (!wanted || !present) return [[key, isDict(value) ? protect(value, dictAt(live, key), inner) : value]];
      const list = protectList(wanted, present, inner);
      return list === undefined ? [] : [[key, list]];
    }),
  );
}

/**
 * A strategic merge folds together items with one key, such as TCP 53 and UDP 53. Lists that have such items are
 * merged here, and sent whole.
 */
export function protectRepeatedKeys(patch: Dict, live: Dict): Dict {
  return protect(patch, live, shapeOf(live));
}

function lostUnder(path: string, before: Dict, after: Dict, shape: Shape | undefined): string[] {
  return Object.entries(shape?.fields ?? {}).flatMap(([field, inner]) => {
    const here = path ? `${path}.${field}` : field;
    if (!inner.key) return lostUnder(here, dictAt(before, field), dictAt(after, field), inner);
    const kept = keyedItems(after[field], inner) ?? [];
    const findKept = matcher(kept, inner);
    return (keyedItems(before[field], inner) ?? []).flatMap((item) => {
      const label = `${here}[${identityOf(item, inner)}]`;
      const now = findKept(item);
      if (now) return lostUnder(label, item, now, inner);
      // A named port that has a new number was changed, not lost.
      return item.name !== undefined && kept.some(({ name }) => name === item.name) ? [] : [label];
    });
  });
}

/** The containers, ports and other keyed items that are in one object and not the next. */
export function lostItems(before: Dict, after: Dict): string[] {
  return lostUnder('', before, after, shapeOf(before));
}
