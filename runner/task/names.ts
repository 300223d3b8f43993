import { asWritten } from '../../loader/data.ts';
import type { Play, Task } from '../../loader/playbook.ts';
import { matchesGlob } from '../../module_utils/builtin/glob.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import { render, trustText } from '../../templating/index.ts';
import type { Frame } from '../play/frame.ts';
import type { Scope } from '../vars/scope.ts';

export function moduleName({ action, actionName }: Task): string {
  if (action.type === 'unsupported') return action.name;
  if (action.type === 'templated') return actionName;
  return action.type === 'module' ? action.module.name : action.type;
}

export function writtenName({ name, action, actionName }: Task): string {
  if (name !== undefined) return name;
  if (action.type !== 'include_role') return actionName;
  return `${actionName} : ${pythonStr(asWritten(action.args.values.name ?? action.args.values.role))}`;
}

export function withRolePrefix(name: string, frame: Frame): string {
  const role = frame.roles[0]?.role;
  return role ? `${role.name} : ${name}` : name;
}

/** A name that cannot be rendered, such as one that uses the loop's item, is shown as it is written. */
export async function renderName(name: string, scope: Scope, { position, unsafeName }: Task | Play): Promise<string> {
  const source = unsafeName ? name : trustText(name, position);
  if (typeof source === 'string') return source;
  try {
    return pythonStr((await render(source, scope.environment())) ?? name);
  } catch (error) {
    if (error instanceof RunbookError) return name;
    throw error;
  }
}

/** For `--start-at-task`, which takes wildcards. */
export function matchesName(wanted: string, task: Task, frame: Frame): boolean {
  const name = writtenName(task);
  return [name, withRolePrefix(name, frame)].some((each) => each === wanted || matchesGlob(each, wanted));
}
