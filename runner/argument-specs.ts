/** Checks a role's variables against its `meta/argument_specs.yml`. */
import { asWritten, isMapping } from '../loader/data.ts';
import type { Spec } from '../module_utils/spec/types.ts';
import { argumentProblems } from '../module_utils/spec/validate.ts';
import { type Dict, dictFrom, dictSet, isDict, type Value } from '../module_utils/values.ts';
import { render, type SourceDict } from '../templating/index.ts';
import type { TaskRun } from './model.ts';
import type { Outcome } from './outcome.ts';

const SPEC_KEYS = ['type', 'elements', 'required', 'default', 'choices', 'aliases'];
const RULE_KEYS = [
  'no_log',
  'apply_defaults',
  'mutually_exclusive',
  'required_together',
  'required_one_of',
  'required_if',
  'required_by',
];

function toSpec(options: Value | undefined): Spec {
  const convert = (option: Value): Dict => {
    const given = isDict(option) ? option : {};
    const kept = Object.entries(given).filter(
      ([key, value]) => value !== null && [...SPEC_KEYS, ...RULE_KEYS].includes(key),
    );
    const renamed = kept.map(
      ([key, value]) => [key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()), value] as const,
    );
    return { ...dictFrom(renamed), ...(isDict(given.options) ? { options: toSpec(given.options) as Dict } : {}) };
  };
  return dictFrom(
    Object.entries(isDict(options) ? options : {}).map(([name, option]) => [name, convert(option)]),
  ) as Spec;
}

export async function validateRole(
  { scope, frame, batch }: TaskRun,
  options: SourceDict,
  entryPoint: string,
): Promise<Outcome> {
  const role = frame.roles[0]?.role;
  const written = asWritten(options) as Dict;
  const given: Dict = {};
  for (const name of new Set([...Object.keys(options), ...Object.keys(role?.params ?? {})])) {
    const source = scope.get(name);
    // A default in the spec only documents the role's own, which may be a template.
    const option = options[name];
    if (isMapping(option) && isDict(written[name]) && typeof option.default === 'object') delete written[name].default;
    const value = source === undefined ? undefined : await render(source, scope.environment());
    if (value !== undefined) dictSet(given, name, value);
  }
  const declaration = { name: role?.name ?? '', spec: toSpec(written) };
  const errors = argumentProblems(declaration, given, { secret: batch.context.secret }).map(({ message }) => message);
  const validate_args_context = {
    type: 'role',
    name: declaration.name,
    argument_spec_name: entryPoint,
    path: role?.path ?? '',
  };
  if (errors.length === 0) {
    return { result: { validate_args_context, changed: false, failed: false, msg: 'The arg spec validation passed' } };
  }
  const msg = `Validation of arguments failed:\n${errors.join('\n')}`;
  const argument_spec_data = asWritten(options);
  return {
    result: { validate_args_context, failed: true, msg, argument_spec_data, argument_errors: errors, changed: false },
  };
}
