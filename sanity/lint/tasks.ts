/** Runs every check that concerns one step. */
import { isMapping } from '../../loader/data.ts';
import { INHERITED_KEYWORDS } from '../../loader/keywords.ts';
import type { Keywords, ModuleAction, Task } from '../../loader/playbook.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import type { ModuleDefinition, TemplateOptions } from '../../module_utils/module.ts';
import { type SourceDict, trustText } from '../../templating/source.ts';
import { type Call, checkArguments, given, toCall } from './arguments.ts';
import { isUnknown, lenient, type Placed, report, type Scope } from './context.ts';
import { need } from './files.ts';
import { locateArgument } from './locate.ts';
import { checkManifests } from './manifests.ts';
import { checkTaskValues } from './keyword-values.ts';
import { documentedModule } from './python.ts';
import { checkCondition, checkData, checkTemplateFile, checkVarsFile } from './templates.ts';

export function checkKeywords(keywords: Keywords, scope: Scope): void {
  for (const condition of keywords.when) checkCondition(condition, scope);
  checkData([keywords.vars ?? null, ...INHERITED_KEYWORDS.map((name) => keywords[name]?.value ?? null)], scope);
}

/** `undefined` when a delimiter is itself a template, so that the file cannot be parsed. */
function delimitersIn(options: SourceDict): TemplateOptions | undefined {
  const delimiters = Object.entries(options).filter(([name]) => /_(?:start|end)_string$/.test(name));
  return delimiters.every(([, value]) => typeof value === 'string') ? Object.fromEntries(delimiters) : undefined;
}

function checkNamedFiles(call: Call, scope: Scope): void {
  const { task, action, values } = call;
  const { finds } = action.module.traits;
  if (!finds) return;
  const position = action.args.positions.get(finds.option) ?? task.position;
  const named = given(call, finds.option)?.value;
  if (finds.folder === 'vars') return checkVarsFile(need(named, 'vars', scope, position), scope);
  if (finds.folder === 'files') {
    if (!values.remote_src && !call.open) need(named, 'files', scope, position);
    return;
  }
  // The option holds a path, or a list of paths that each may have delimiters of their own.
  for (const item of [named ?? []].flat()) {
    const file = need(isMapping(item) ? item.path : item, 'templates', scope, position);
    const delimiters = delimitersIn(isMapping(item) ? item : values);
    if (delimiters && !call.open) checkTemplateFile(file, scope, delimiters);
    else if (file !== undefined) scope.lint.checkedFiles.add(file);
  }
}

function checkExpressions(call: Call, scope: Scope): void {
  const { task, action, module } = call;
  for (const name of module.conditions ?? action.module.traits.expressions) {
    const option = given(call, name);
    for (const [index, value] of [option?.value ?? []].flat().entries()) {
      if (isUnknown(value)) continue;
      const path = [option?.key ?? name, index];
      checkCondition({ value, position: locateArgument(action.args, path, scope) ?? task.position }, scope);
    }
  }
}

async function loadModule({ module }: ModuleAction, task: Task, scope: Scope): Promise<ModuleDefinition | undefined> {
  try {
    const definition = await module.load();
    return module.python ? await documentedModule(definition, module.python, scope.lint.options.ansible) : definition;
  } catch (error) {
    if (!(error instanceof RunbookError)) throw error;
    report(scope, 'invalid-module', error.message, error.position ?? task.position, error.hint);
    return undefined;
  }
}

async function checkTask(task: Task, scope: Scope): Promise<void> {
  const { action, loop, loopControl, retries, delay, poll } = task;
  // A name that does not render is shown as it is written.
  checkData(trustText(task.name ?? '', task.position), lenient(scope));
  for (const condition of [...task.until, ...task.changedWhen, ...task.failedWhen, ...loopControl.break_when]) {
    checkCondition(condition, scope);
  }
  const fields = [loop?.source, loopControl.label, loopControl.pause, retries, delay, task.async, poll];
  if ('args' in action) fields.push(...action.args.templates, { value: action.args.values, position: task.position });
  for (const field of fields) checkData(field?.value, scope);
  checkTaskValues(task, scope);

  const module = action.type === 'module' && (await loadModule(action, task, scope));
  if (!module) return;
  const call = toCall(task, action, module, scope);
  // A task that keeps its failure for a later one to look at may be wrong on purpose.
  const mayFail = task.register !== undefined && task.keywords.ignore_errors?.value === true;
  // An action plugin may supply what its module's docs ask for.
  const judged = mayFail || action.module.python?.hasAction ? lenient(scope) : scope;
  for (const check of [checkArguments, checkExpressions, checkManifests, checkNamedFiles]) check(call, judged);
}

export async function checkStep({ step, scope }: Placed): Promise<void> {
  checkKeywords(step.keywords, scope);
  if (step.kind === 'task') await checkTask(step, scope);
  if (step.kind === 'role')
    for (const variables of [step.params, step.defaults, step.vars]) checkData(variables, scope);
}
