/** What differs between an object and the server's answer to a write of it. */
import { OWNER_ANNOTATION } from '../../resources.ts';
import { type Dict, dictGet, isDict, type Value } from '../../values.ts';
import { dictAt, dictsAt, sameJson, valueAt, without, withoutAnnotations } from '../objects.ts';
import { keyedItems, matcher, type Shape, shapeAt, shapeOf } from './keyed-lists.ts';

/** An object without the fields that record a write and are not its content. */
export function contentOf(object: Dict): Dict {
  const plain = withoutAnnotations(object, OWNER_ANNOTATION);
  return { ...plain, metadata: without(dictAt(plain, 'metadata'), 'managedFields', 'resourceVersion', 'generation') };
}

/** Compare only answers about one resourceVersion, or a controller's update will count as a difference. */
export function sameObject(before: Dict, after: Dict): boolean {
  return sameJson(contentOf(before), contentOf(after));
}

/** Taking or giving up fields is what a server-side apply is for, so there it counts as a change. */
export function sameOwnership(before: Dict, after: Dict): boolean {
  const ownership = (object: Dict): Dict =>
    Object.fromEntries(
      dictsAt(object, 'metadata', 'managedFields').map(({ manager, operation, subresource, fieldsV1 }) => [
        JSON.stringify([manager, operation, subresource]),
        // The server turns stringData into data, and may or may not list it from one apply to the next.
        isDict(fieldsV1) ? without(fieldsV1, 'f:stringData') : null,
      ]),
    );
  return sameJson(ownership(before), ownership(after));
}

/** Of a keyed list, such as containers, only the items that differ, each with its key. A new order shows it whole. */
function differingItems(own: Value, other: Value | undefined, shape: Shape | undefined): Value {
  const [items, others] = [keyedItems(own, shape), keyedItems(other, shape)];
  if (!items || !others || !shape?.key) return own;
  const { key } = shape;
  const unmatched = (list: Dict[], rest: Dict[]): Dict[] => {
    const find = matcher(rest, shape);
    return list.flatMap((item) => {
      const counterpart = find(item);
      if (!counterpart) return [item];
      return sameJson(item, counterpart)
        ? []
        : [{ [key]: item[key] ?? null, ...differingSide(item, counterpart, shape) }];
    });
  };
  const differing = unmatched(items, others);
  return differing.length > 0 || unmatched(others, items).length > 0 ? differing : own;
}

function differingSide(own: Dict, other: Dict, shape: Shape | undefined): Dict {
  return Object.fromEntries(
    Object.entries(own).flatMap(([key, value]) => {
      const [counterpart, inner] = [dictGet(other, key), shapeAt(shape, key)];
      if (sameJson(value, counterpart)) return [];
      const bothMaps = isDict(value) && isDict(counterpart);
      return [[key, bothMaps ? differingSide(value, counterpart, inner) : differingItems(value, counterpart, inner)]];
    }),
  );
}

/** The parts of two objects that differ, which is how a task's `diff` shows a change. */
export function differingParts(before: Dict, after: Dict): { before: Dict; after: Dict } {
  const shape = shapeOf(after);
  return { before: differingSide(before, after, shape), after: differingSide(after, before, shape) };
}

/** Whether an object has every change from `before` to `after`, whatever else has happened to it. */
export function showsChange(object: Value | undefined, before: Value | undefined, after: Value | undefined): boolean {
  if (sameJson(before, after)) return true;
  if (!isDict(before) || !isDict(after)) return sameJson(object, after);
  return Object.keys({ ...before, ...after }).every((key) =>
    showsChange(valueAt(object, key), dictGet(before, key), dictGet(after, key)),
  );
}
