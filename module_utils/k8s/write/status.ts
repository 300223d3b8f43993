/** An object's status, which only its status subresource writes. */
import { type Dict, dictGet, isDict, type Value } from '../../values.ts';
import { groupKindOf, sameJson, without } from '../objects.ts';
import { describeTarget } from '../target.ts';
import type { Wanted } from './methods.ts';

/** Whether `live` holds all that `wanted` states. A list holds another if it has each of its items, in any order. */
export function holdsAll(live: Value | undefined, wanted: Value, exactLists = false): boolean {
  if (wanted === null) return (live ?? null) === null;
  if (isDict(wanted)) {
    return (
      isDict(live) && Object.entries(wanted).every(([key, item]) => holdsAll(dictGet(live, key), item, exactLists))
    );
  }
  if (exactLists || !Array.isArray(wanted)) return sameJson(live, wanted);
  return Array.isArray(live) && wanted.every((item) => live.some((each) => holdsAll(each, item)));
}

/** Merges by type. A condition that differs only in its time of transition has had none, and stays as it is. */
export function mergeConditions(live: readonly Dict[], wanted: readonly Dict[]): Dict[] {
  const merged = [...live];
  for (const condition of wanted) {
    const index = merged.findIndex(({ type }) => type === condition.type);
    if (index < 0) merged.push(condition);
    else if (!holdsAll(merged[index], without(condition, 'lastTransitionTime'))) merged[index] = condition;
  }
  return merged;
}

/** Generated manifests often end in a status of blanks and zeros, which asks for nothing. */
function statesSomething(value: Value | undefined): boolean {
  if (Array.isArray(value)) return value.some(statesSomething);
  return isDict(value) ? Object.values(value).some(statesSomething) : Boolean(value);
}

/** For a write to the object itself. A new Node is the one object that keeps the status it is given. */
export async function droppedStatusWarnings(
  { client, target, definition }: Wanted,
  live: Dict | undefined,
): Promise<string[]> {
  const { status = null } = definition;
  const isKept = live ? holdsAll(live.status, status) : groupKindOf(definition) === 'Node';
  if (!statesSomething(status) || isKept) return [];
  const resource = await client.find(target.resource.kind, target.resource.apiVersion);
  if (!resource?.subresources.includes('status')) return [];
  return [`${describeTarget(target)}: the server drops the definition's status. Set subresource: status to write it`];
}
