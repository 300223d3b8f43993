/** Checks a role's or a play's variables against its argument spec. */
import { asWritten, isMapping } from '../../loader/data.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import { convert, typeNames } from '../../module_utils/spec/convert.ts';
import type { OptionSpec, Spec, TypeName } from '../../module_utils/spec/types.ts';
import { argumentProblems } from '../../module_utils/spec/validate.ts';
import { type Dict, dictSet } from '../../module_utils/values.ts';
import { needsRendering, render, type Source, type SourceDict } from '../../templating/index.ts';
import type { TaskRun } from '../model.ts';
import type { Outcome } from './outcome.ts';
import type { Scope } from '../vars/scope.ts';

function typeName(written: Source | undefined): TypeName | undefined {
  if (written === undefined || written === null) return undefined;
  const name = typeNames.find((each) => each === written);
  if (name) return name;
  throw new RunbookError(`The role's argument spec has the unknown type '${pythonStr(asWritten(written))}'`);
}

async function toOption(option: SourceDict, scope: Scope): Promise<OptionSpec> {
  const list = async (source: Source | undefined): Promise<string[] | undefined> =>
    source ? (convert('list', (await render(source, scope.environment())) ?? []) as string[]) : undefined;
  return {
    type: typeName(option.type),
    elements: typeName(option.elements),
    required: convert('bool', (await render(option.required ?? false, scope.environment())) ?? false),
    // A default here only documents the role's own, so one with a template need not be rendered.
    default: needsRendering(option.default) ? undefined : (option.default ?? undefined),
    choices: await list(option.choices),
    aliases: await list(option.aliases),
    options: isMapping(option.options) ? await toSpec(option.options, scope) : undefined,
    noLog: option.no_log === true,
    applyDefaults: option.apply_defaults === true,
    ...(asWritten({
      mutuallyExclusive: option.mutually_exclusive ?? [],
      requiredTogether: option.required_together ?? [],
      requiredOneOf: option.required_one_of ?? [],
      requiredIf: option.required_if ?? [],
      requiredBy: option.required_by ?? {},
    }) as Dict),
  };
}

async function toSpec(options: SourceDict, scope: Scope): Promise<Spec> {
  const spec: Record<string, OptionSpec> = {};
  for (const [name, option] of Object.entries(options)) {
    dictSet(spec, name, await toOption(isMapping(option) ? option : {}, scope));
  }
  return spec;
}

export async function validateVariables(
  { scope, frame, batch, task }: TaskRun,
  options: SourceDict,
  entryPoint: string,
): Promise<Outcome> {
  const role = frame.roles[0]?.role;
  const { name = entryPoint, path = task.position.file, params = {} } = role ?? {};
  const given: Dict = {};
  for (const key of Object.keys({ ...options, ...params })) {
    const source = scope.get(key);
    const value = source === undefined ? undefined : await render(source, scope.environment());
    if (value !== undefined) dictSet(given, key, value);
  }
  const spec = await toSpec(options, scope);
  for (const [key, { required, type = 'str' }] of Object.entries(spec)) {
    if (required && type === 'str' && given[key] === null) dictSet(given, key, '');
  }
  const problems = argumentProblems({ name, spec }, given, {
    secret: batch.context.secret,
  });
  const common = {
    validate_args_context: { type: role ? 'role' : 'play', name, argument_spec_name: entryPoint, path },
    changed: false,
  };
  if (problems.length === 0) return { result: { ...common, failed: false, msg: 'The arg spec validation passed' } };
  const argument_errors = problems.map(({ message }) => message);
  const msg = `Validation of arguments failed:\n${argument_errors.join('\n')}`;
  return { result: { ...common, failed: true, msg, argument_spec_data: asWritten(options), argument_errors } };
}
