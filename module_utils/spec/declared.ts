/** Checks values against an argument spec that is written in YAML, as a role's is. */
import { RunbookError } from '../errors.ts';
import type { RunContext } from '../module.ts';
import { pythonStr } from '../python/repr.ts';
import { type Dict, dictSet, isDict, type Value } from '../values.ts';
import { convert, typeNames } from './convert.ts';
import type { OptionSpec, Spec, TypeName } from './types.ts';
import { argumentProblems } from './validate.ts';

function typeName(written: Value | undefined): TypeName | undefined {
  if (written === undefined || written === null) return undefined;
  const name = typeNames.find((each) => each === written);
  if (name) return name;
  throw new RunbookError(`The argument spec has the unknown type '${pythonStr(written)}'`);
}

function toOption(option: Dict): OptionSpec {
  const list = (value: Value | undefined): string[] | undefined =>
    value ? (convert('list', value) as string[]) : undefined;
  const groupRules: Dict = {
    mutuallyExclusive: option.mutually_exclusive ?? [],
    requiredTogether: option.required_together ?? [],
    requiredOneOf: option.required_one_of ?? [],
    requiredIf: option.required_if ?? [],
    requiredBy: option.required_by ?? {},
  };
  return {
    type: typeName(option.type),
    elements: typeName(option.elements),
    required: convert('bool', option.required ?? false),
    default: option.default ?? undefined,
    choices: list(option.choices),
    aliases: list(option.aliases),
    options: isDict(option.options) ? toSpec(option.options) : undefined,
    noLog: option.no_log === true,
    applyDefaults: option.apply_defaults === true,
    ...groupRules,
  };
}

function toSpec(options: Dict): Spec {
  const spec: Record<string, OptionSpec> = {};
  for (const [name, option] of Object.entries(options)) dictSet(spec, name, toOption(isDict(option) ? option : {}));
  return spec;
}

/** Gives the result of a validating task. `shown` is the spec as a failure reports it. */
export function validateDeclared(
  { name, options, shown = options }: { readonly name: string; readonly options: Dict; readonly shown?: Value },
  values: Dict,
  { secret }: Pick<RunContext, 'secret'>,
): Dict {
  const spec = toSpec(options);
  const given = { ...values };
  for (const [key, { required, type = 'str' }] of Object.entries(spec)) {
    if (required && type === 'str' && given[key] === null) dictSet(given, key, '');
  }
  const errors = argumentProblems({ name, spec }, given, { secret }).map(({ message }) => message);
  if (errors.length === 0) return { changed: false, failed: false, msg: 'The arg spec validation passed' };
  const msg = `Validation of arguments failed:\n${errors.join('\n')}`;
  return { changed: false, failed: true, msg, argument_spec_data: shown, argument_errors: errors };
}
