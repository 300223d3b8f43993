/** Checks a role's or a play's variables against its argument spec. */
import { asWritten, isMapping } from '../../loader/data.ts';
import { validateDeclared } from '../../module_utils/spec/declared.ts';
import { type Dict, dictSet } from '../../module_utils/values.ts';
import { needsRendering, render, type SourceDict } from '../../templating/index.ts';
import type { TaskRun } from '../model.ts';
import type { Outcome } from './outcome.ts';
import type { Scope } from '../vars/scope.ts';

/** Renders only what the check needs: a description may hold braces that are no template. */
async function renderOption(option: SourceDict, scope: Scope): Promise<Dict> {
  const rendered = { ...(asWritten(option) as Dict) };
  for (const key of ['required', 'choices', 'aliases']) {
    const source = option[key];
    if (source) rendered[key] = (await render(source, scope.environment())) ?? null;
  }
  // A default here only documents the role's own, so one with a template need not be rendered.
  if (needsRendering(option.default)) rendered.default = null;
  if (isMapping(option.options)) rendered.options = await renderOptions(option.options, scope);
  return rendered;
}

async function renderOptions(options: SourceDict, scope: Scope): Promise<Dict> {
  const rendered: Dict = {};
  for (const [name, option] of Object.entries(options)) {
    dictSet(rendered, name, await renderOption(isMapping(option) ? option : {}, scope));
  }
  return rendered;
}

/** The values of those of the variables that are defined. */
export async function definedVariables(names: readonly string[], scope: Scope): Promise<Dict> {
  const values: Dict = {};
  for (const name of names) {
    const source = scope.get(name);
    const value = source === undefined ? undefined : await render(source, scope.environment());
    if (value !== undefined) dictSet(values, name, value);
  }
  return values;
}

export async function validateVariables(
  { scope, frame, batch, task }: TaskRun,
  options: SourceDict,
  entryPoint: string,
): Promise<Outcome> {
  const role = frame.roles[0]?.role;
  const { name = entryPoint, path = task.position.file, params = {} } = role ?? {};
  const given = await definedVariables(Object.keys({ ...options, ...params }), scope);
  const spec = { name, options: await renderOptions(options, scope), shown: asWritten(options) };
  const validate_args_context = { type: role ? 'role' : 'play', name, argument_spec_name: entryPoint, path };
  return { result: { validate_args_context, ...validateDeclared(spec, given, batch.context) } };
}
