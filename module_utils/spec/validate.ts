import { ModuleError, type Position, RunbookError } from '../errors.ts';
import type { Environment } from '../files.ts';
import { pythonType } from '../python/repr.ts';
import { didYouMean } from '../suggest.ts';
import { type Dict, dictGet, isDict, type Value } from '../values.ts';
import { convert, toBoolean } from './convert.ts';
import { exclusionFaults, requirementFaults } from './groups.ts';
import type { GroupRules, OptionSpec, Params, Spec, TypeName } from './types.ts';

export interface Declaration<S extends Spec = Spec> extends GroupRules {
  readonly name: string;
  readonly spec: S;
}

type Path = readonly (string | number)[];

export interface ArgumentProblem {
  readonly kind: 'unknown' | 'missing' | 'type' | 'choice' | 'group';
  /** The keys, as the user wrote them, down to the value at fault. */
  readonly path: Path;
  readonly message: string;
  readonly hint?: string | undefined;
  readonly position?: Position | undefined;
}

export interface ValidationOptions {
  /** For environment fallbacks and for expanding paths. */
  readonly env?: Environment | undefined;
  /** Told of the text in every `noLog` option, before any error can quote it. */
  readonly secret?: ((text: string) => void) | undefined;
  readonly warn?: ((message: string) => void) | undefined;
  /** For a static check: such a value counts as given, and is not judged. */
  readonly isUnknown?: ((value: unknown) => boolean) | undefined;
}

interface Walk extends ValidationOptions {
  readonly module: string;
  readonly problems: ArgumentProblem[];
}

interface SpecIndex {
  readonly canonical: ReadonlyMap<string, string>;
  readonly options: readonly (readonly [string, OptionSpec])[];
}

const indexes = new WeakMap<Spec, SpecIndex>();

function indexOf(spec: Spec): SpecIndex {
  let index = indexes.get(spec);
  if (!index) {
    const options = Object.entries(spec);
    const names = options.flatMap(([name, { aliases = [] }]) =>
      [name, ...aliases].map((each) => [each, name] as const),
    );
    index = { options, canonical: new Map(names) };
    indexes.set(spec, index);
  }
  return index;
}

function foundIn(path: Path): string {
  return path.length === 0 ? '' : ` found in ${path.filter((step) => typeof step === 'string').join(' -> ')}`;
}

function reportSecrets(value: Value, secret: (text: string) => void): void {
  if (Array.isArray(value) || isDict(value)) for (const item of Object.values(value)) reportSecrets(item, secret);
  else if (typeof value === 'string' || typeof value === 'number' || typeof value === 'bigint') secret(String(value));
}

function reportUnknown(names: readonly string[], spec: Spec, path: Path, walk: Walk): void {
  // kubernetes.core refuses this one option in words of its own, which playbooks test for.
  if (path.length === 0 && names.includes('template') && /^(?:k8s_|helm)/.test(walk.module)) {
    const message = "'template' is only a supported parameter for the 'k8s' module.";
    walk.problems.push({ kind: 'unknown', path: ['template'], message });
    return;
  }
  const { canonical } = indexOf(spec);
  const aliases = [...canonical.keys()].filter((name) => !Object.hasOwn(spec, name)).sort();
  const supported = Object.keys(spec).sort().join(', ') + (aliases.length > 0 ? ` (${aliases.join(', ')})` : '');
  const prefix = path.filter((step) => typeof step === 'string');
  const listed = names.map((name) => [...prefix, name].join('.')).sort();
  const hint = names.map((name) => didYouMean(name, canonical.keys())).find((found) => found !== undefined);
  walk.problems.push({
    kind: 'unknown',
    path: [...path, ...names.slice(0, 1)],
    message: `Unsupported parameters for (${walk.module}) module: ${listed.join(', ')}. ${hint ? `${hint} ` : ''}Supported parameters include: ${supported}.`,
  });
}

/** The given options under their canonical names. A null counts as not given, unless a raw option needs it or has a default. */
function gather(spec: Spec, args: Dict, path: Path, walk: Walk): Map<string, { written: string; value: Value }> {
  const { canonical, options } = indexOf(spec);
  const given = new Map<string, { written: string; value: Value }>();
  const unknown: string[] = [];
  for (const [written, value] of Object.entries(args)) {
    const name = canonical.get(written);
    const option = name === undefined ? undefined : spec[name];
    if (name === undefined || option === undefined) unknown.push(written);
    else if (value !== null || (option.type === 'raw' && (option.default !== undefined || option.required))) {
      const earlier = given.get(name)?.written;
      if (earlier !== undefined) {
        walk.warn?.(`Both option ${name} and its alias ${written === name ? earlier : written} are set.`);
      }
      // An alias beats the name, as in Ansible, so a task's alias overrides a name in module_defaults.
      if (earlier === undefined || written !== name) given.set(name, { written, value });
    }
  }
  for (const [name, option] of options) {
    if (option.env && !given.has(name)) {
      const value = option.env.map((variable) => dictGet(walk.env ?? {}, variable)).find((text) => text);
      if (value !== undefined) given.set(name, { written: name, value });
    }
    if (option.noLog && walk.secret) reportSecrets(given.get(name)?.value ?? null, walk.secret);
  }
  if (unknown.length > 0) reportUnknown(unknown, spec, path, walk);
  return given;
}

function coerce(type: TypeName, value: Value, subject: string, path: Path, walk: Walk): Value | undefined {
  try {
    return convert(type, value, walk.env);
  } catch (error) {
    if (!(error instanceof RunbookError)) throw error;
    const cause =
      type === 'manifests'
        ? 'is not valid'
        : `is of type ${pythonType(value)} and we were unable to convert to ${type}`;
    const { hint, position } = error;
    walk.problems.push({ kind: 'type', path, message: `${subject} ${cause}: ${error.message}`, hint, position });
    return undefined;
  }
}

/** YAML reads an unquoted `yes` as a boolean, so it stands for the one choice that spells that boolean. */
function matchChoice(value: Value, choices: NonNullable<OptionSpec['choices']>): Value | undefined {
  if (choices.includes(value as string)) return value;
  if (value !== 'True' && value !== 'False') return undefined;
  const spellings = choices.filter((choice) => {
    try {
      return toBoolean(choice) === (value === 'True');
    } catch {
      return false;
    }
  });
  return spellings.length === 1 ? spellings[0] : undefined;
}

function checkSingle(name: string, option: OptionSpec, value: Value, path: Path, walk: Walk): Value | undefined {
  if (option.options && isDict(value)) return checkOptions(option.options, option, value, path, walk);
  if (!option.choices) return value;
  const choice = matchChoice(value, option.choices);
  if (choice === undefined) {
    const [choices, got] = [option.choices.join(', '), convert('str', value)];
    const rule = option.type === 'list' ? `one or more of: ${choices}. Got no match for` : `one of: ${choices}, got`;
    const message = `value of ${name} must be ${rule}: ${got}${foundIn(path.slice(0, option.type === 'list' ? -2 : -1))}`;
    walk.problems.push({ kind: 'choice', path, message, hint: didYouMean(got, option.choices.map(String)) });
  }
  return choice;
}

function holdsUnknown(value: Value, isUnknown: (value: unknown) => boolean): boolean {
  if (isUnknown(value)) return true;
  return (Array.isArray(value) || isDict(value)) && Object.values(value).some((item) => holdsUnknown(item, isUnknown));
}

/** Whether a static check has to leave a value alone. Lists and sub-options are judged part by part. */
function isOpaque(type: TypeName, option: OptionSpec, value: Value, { isUnknown }: Walk): boolean {
  if (!isUnknown) return false;
  return type === 'list' || option.options ? isUnknown(value) : holdsUnknown(value, isUnknown);
}

function checkOption(name: string, option: OptionSpec, given: Value, path: Path, walk: Walk): Value | undefined {
  const type = option.type ?? 'str';
  if (isOpaque(type, option, given, walk)) return given;
  const where = path.length > 1 ? ` found in '${foundIn(path.slice(0, -1)).slice(' found in '.length)}'` : '';
  const value = coerce(type, given, `argument '${name}'${where}`, path, walk);
  if (value === undefined) return undefined;
  if (type !== 'list') return checkSingle(name, option, value, path, walk);
  const elements = option.elements ?? 'raw';
  return (value as Value[]).map((item, index) => {
    if (isOpaque(elements, option, item, walk)) return item;
    const element = coerce(elements, item, `Elements value for option '${name}'${where}`, [...path, index], walk);
    return element === undefined ? null : (checkSingle(name, option, element, [...path, index], walk) ?? null);
  });
}

function checkOptions(spec: Spec, rules: GroupRules, args: Dict, path: Path, walk: Walk): Dict {
  const { canonical, options } = indexOf(spec);
  const given = gather(spec, args, path, walk);
  const report = (kind: ArgumentProblem['kind'], faults: readonly string[]): void => {
    for (const fault of faults) walk.problems.push({ kind, path, message: fault + foundIn(path) });
  };
  const isGiven = (name: string): boolean => given.has(canonical.get(name) ?? name);
  report('group', exclusionFaults(rules, isGiven));
  const missing = options.filter(([name, option]) => option.required && !given.has(name)).map(([name]) => name);
  if (missing.length > 0) report('missing', [`missing required arguments: ${missing.sort().join(', ')}`]);

  const params: Dict = {};
  for (const [name, option] of options) {
    const entry = given.get(name);
    const fallback = (option.default ?? (option.applyDefaults ? {} : undefined)) as Value | undefined;
    const value = entry ? entry.value : fallback;
    if (value === undefined) continue;
    const checked = checkOption(name, option, value, [...path, entry?.written ?? name], walk);
    if (checked !== undefined) params[name] = checked;
  }
  report(
    'group',
    requirementFaults(rules, (name) => isGiven(name) || Object.hasOwn(params, name), params),
  );
  return params;
}

function check(module: Declaration, args: Dict, options: ValidationOptions): [Dict, ArgumentProblem[]] {
  // In Node 20, a spread that gains keys costs more than checking a small task.
  const { env, secret, warn, isUnknown } = options;
  const walk: Walk = { env, secret, warn, isUnknown, module: module.name, problems: [] };
  return [checkOptions(module.spec, module, args, [], walk), walk.problems];
}

/** Everything wrong with a task's arguments. */
export function argumentProblems(
  module: Declaration,
  args: Readonly<Record<string, unknown>>,
  options: ValidationOptions = {},
): ArgumentProblem[] {
  return check(module, args as Dict, options)[1];
}

/** A task's arguments as the module's parameters. Throws the first problem, as Ansible reports only that one. */
export function validateArguments<S extends Spec>(
  module: Declaration<S>,
  args: Dict,
  options: ValidationOptions = {},
): Params<S> {
  const [params, [problem]] = check(module, args, options);
  if (problem) throw new ModuleError(problem.message, { hint: problem.hint, position: problem.position });
  return params as Params<S>;
}
