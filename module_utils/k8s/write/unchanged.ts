/** Proves, without asking the server, that a patch would change nothing. A `false` proves nothing. */
import { type Dict, dictGet, isDict, type Value } from '../../values.ts';
import { dictAt, groupKindOf, sameJson, without } from '../objects.ts';
import { identityOf, keyedItems, type Shape, shapeAt, shapeOf } from './keyed-lists.ts';

/** A Secret as the server stores it. Values that are not text are left for the server to refuse. */
export function foldStringData(object: Dict): Dict {
  const clear = Object.entries(dictAt(object, 'stringData'));
  if (groupKindOf(object) !== 'Secret' || clear.length === 0) return object;
  const encoded = clear.flatMap(([key, text]) =>
    typeof text === 'string' ? [[key, Buffer.from(text).toString('base64')] as const] : [],
  );
  if (encoded.length < clear.length) return object;
  return { ...without(object, 'stringData'), data: { ...dictAt(object, 'data'), ...Object.fromEntries(encoded) } };
}

export function contains(live: Value | undefined, patch: Value, shape: Shape | undefined): boolean {
  if (patch === null) return live === undefined;
  if (isDict(patch) && !shape?.atomic) {
    if (!isDict(live)) return false;
    return Object.entries(patch).every(([key, value]) => contains(dictGet(live, key), value, shapeAt(shape, key)));
  }
  const [wanted, present] = [keyedItems(patch, shape), keyedItems(live, shape)];
  if (!wanted || !present) return sameJson(patch, live);
  return (
    wanted.length === present.length &&
    wanted.every((item, index) => {
      const other = present[index] ?? {};
      return identityOf(item, shape) === identityOf(other, shape) && contains(other, item, shape);
    })
  );
}

export function isSatisfied(patch: Dict, live: Dict, type: 'strategic-merge' | 'merge' = 'strategic-merge'): boolean {
  return contains(live, foldStringData(patch), type === 'merge' ? undefined : shapeOf(live));
}
