/** Checks the values of a task's keywords, which a run judges only when it gets to the task. */
import type { Field, Task } from '../../loader/playbook.ts';
import { isVariableName } from '../../module_utils/python/names.ts';
import { convert } from '../../module_utils/spec/convert.ts';
import type { Value } from '../../module_utils/values.ts';
import { looksLikeTemplate, needsRendering } from '../../templating/source.ts';
import { isUnknown, report, type Scope } from './context.ts';
import { attempt } from './files.ts';

function checkNumber(type: 'int' | 'float', field: Field | undefined, scope: Scope): void {
  if (!field || needsRendering(field.value)) return;
  attempt(scope, 'invalid-playbook', field.position, () => convert(type, field.value as Value));
}

function variablesSetBy({ action, loopControl }: Task): Field[] {
  const isSetFact = action.type === 'module' && action.module.traits.sets === 'options';
  const facts = isSetFact ? [...action.args.positions].map(([value, position]) => ({ value, position })) : [];
  return [...facts, loopControl.loop_var, loopControl.index_var].filter((field) => field !== undefined);
}

export function checkTaskValues(task: Task, scope: Scope): void {
  const { keywords, loop } = task;
  for (const field of [task.retries, task.async, task.poll, keywords.timeout, keywords.throttle]) {
    checkNumber('int', field, scope);
  }
  for (const field of [task.delay, task.loopControl.pause]) checkNumber('float', field, scope);
  if (loop && loop.lookup === undefined && !Array.isArray(loop.source.value) && !isUnknown(loop.source.value)) {
    report(scope, 'invalid-playbook', "'loop' must be a list", loop.source.position, 'A variable goes in "{{ }}".');
  }
  for (const { value, position } of variablesSetBy(task)) {
    if (typeof value !== 'string' || looksLikeTemplate(value) || isVariableName(value)) continue;
    report(scope, 'invalid-playbook', `Invalid variable name '${value}'`, position);
  }
}
