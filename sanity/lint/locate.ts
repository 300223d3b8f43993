import type { Arguments } from '../../loader/playbook.ts';
import type { Position } from '../../module_utils/errors.ts';
import { isDict } from '../../module_utils/values.ts';
import { keyPositionOf, positionOf } from '../../module_utils/yaml/parse.ts';
import type { Scope } from './context.ts';

type Step = string | number;

function isContainer(value: unknown): value is Record<Step, unknown> {
  return isDict(value) || Array.isArray(value);
}

/** The map in a parsed file whose `key` has its value at this position. */
function holderOf(root: unknown, key: string, { line, column }: Position): object | undefined {
  const containers = new Set([root].filter(isContainer));
  for (const container of containers) {
    const at = Object.hasOwn(container, key) ? positionOf(container, key) : undefined;
    if (at?.line === line && at.column === column) return container;
    for (const item of Object.values(container).filter(isContainer)) containers.add(item);
  }
  return undefined;
}

/** Where a key at any depth of a task's arguments is written. The loader keeps only the top level's places. */
export function locateArgument(args: Arguments, path: readonly Step[], { lint }: Scope): Position | undefined {
  const option = String(path[0]);
  let position = args.positions.get(option);
  let node: unknown = position && holderOf(lint.sourceOf(position.file), option, position);
  for (const step of path) {
    if (!isContainer(node) || !Object.hasOwn(node, step)) break;
    position = (Array.isArray(node) ? positionOf(node, step) : keyPositionOf(node, String(step))) ?? position;
    node = node[step];
  }
  return position;
}
