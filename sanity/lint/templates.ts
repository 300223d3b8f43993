/** Parses templates and expressions without running them. A variable is never judged: it may come from anywhere. */
import { isMapping, readVars, startOf } from '../../loader/data.ts';
import type { Field } from '../../loader/playbook.ts';
import type { Position } from '../../module_utils/errors.ts';
import type { TemplateOptions } from '../../module_utils/module.ts';
import { filesNamedIn, inspect, needsRendering, type Source, Template } from '../../templating/index.ts';
import { isUnknown, lenient, report, type Scope } from './context.ts';
import { attempt, need, readOnce, seek } from './files.ts';

function checkText(
  text: string,
  form: 'template' | 'condition' | 'file',
  position: Position,
  scope: Scope,
  template?: TemplateOptions,
): void {
  const { error, references } = inspect(text, form, { position, template, plugins: scope.lint.options.plugins });
  if (error) {
    report(scope, 'template-syntax-error', error.message, error.position ?? position, error.hint);
    return;
  }
  for (const { kind, name, known, nearest, line } of references) {
    if (known || kind === 'variable') continue;
    const where = form === 'file' ? { ...position, line } : position;
    scope.lint.foreign.push({ kind, name, nearest, severity: scope.severity, position: where });
  }
  const hasLookups = references.some(({ kind }) => kind === 'lookup');
  for (const { by, name } of filesNamedIn(text)) {
    if (by === 'include') checkTemplateFile(seek(name, 'templates', scope), scope, template);
    if (by === 'include' || !hasLookups) continue;
    // The lookup may be in a branch that is never taken.
    const file = need(name, by === 'file' ? 'files' : 'templates', lenient(scope), position);
    if (by === 'template') checkTemplateFile(file, scope);
  }
}

export function checkTemplateFile(file: string | undefined, scope: Scope, options?: TemplateOptions): void {
  const text = readOnce(file, scope);
  if (file !== undefined && text !== undefined) checkText(text, 'file', startOf(file), scope, options);
}

/** Every template in a value. */
export function checkData(data: Source | undefined, scope: Scope): void {
  // A set, since a YAML alias can put one value in very many places.
  const values = new Set([data]);
  for (const value of values) {
    if (value instanceof Template) {
      if (value.position) checkText(value.text, 'template', value.position, scope);
    } else if (Array.isArray(value) || isMapping(value)) {
      for (const item of Object.values(value).filter(needsRendering)) values.add(item);
    }
  }
}

export function checkCondition({ value, position }: Field, scope: Scope): void {
  if (isUnknown(value)) {
    checkData(value, scope);
  } else if (typeof value === 'string') {
    checkText(value, 'condition', position, scope);
  } else if (isMapping(value)) {
    const hint = "If it holds ': ', quote the whole expression.";
    report(scope, 'invalid-condition', 'A condition must be an expression, not a mapping', position, hint);
  }
}

export function checkVarsFile(file: string | undefined, scope: Scope): void {
  if (file === undefined || readOnce(file, scope) === undefined) return;
  checkData(
    attempt(scope, 'syntax-error', startOf(file), () => readVars(file, undefined)),
    scope,
  );
}
