/** What differs between an object and the server's answer to a write of it. */
import { OWNER_ANNOTATION } from '../../resources.ts';
import { type Dict, dictGet, isDict, type Value } from '../../values.ts';
import { dictAt, dictsAt, sameJson, valueAt, without, withoutAnnotations } from '../objects.ts';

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

/** The parts of two maps that differ, which is how a task's `diff` shows a change. */
export function differingParts(before: Dict, after: Dict): { before: Dict; after: Dict } {
  const side = (own: Dict, other: Dict): Dict =>
    Object.fromEntries(
      Object.entries(own).flatMap(([key, value]) => {
        const counterpart = dictGet(other, key);
        if (sameJson(value, counterpart)) return [];
        return [[key, isDict(value) && isDict(counterpart) ? side(value, counterpart) : value]];
      }),
    );
  return { before: side(before, after), after: side(after, before) };
}

/** Whether an object has every change from `before` to `after`, whatever else has happened to it. */
export function showsChange(object: Value | undefined, before: Value | undefined, after: Value | undefined): boolean {
  if (sameJson(before, after)) return true;
  if (!isDict(before) || !isDict(after)) return sameJson(object, after);
  return Object.keys({ ...before, ...after }).every((key) =>
    showsChange(valueAt(object, key), dictGet(before, key), dictGet(after, key)),
  );
}
