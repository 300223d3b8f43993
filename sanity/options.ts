/** Walking a spec's options, and reading values as the spec's types. */
import { RunbookError } from '../module_utils/errors.ts';
import { convert, typeNames } from '../module_utils/spec/convert.ts';
import type { OptionSpec, Spec } from '../module_utils/spec/types.ts';
import type { Value } from '../module_utils/values.ts';
import type { Fault, Path, SanityCode } from './finding.ts';

/** An option of ours, or of a Python module, which has more to say. */
export interface CheckedOption extends OptionSpec {
  /** Where ansible-test reads a rule otherwise than we do, such an option is judged its way. */
  readonly python?: boolean;
  /** The name of the function that stands as its type. `type` is then `raw`. */
  readonly typeFunction?: string;
  /** It is to be removed, and need not be documented. */
  readonly deprecated?: boolean;
}

export interface SpecOption {
  readonly name: string;
  /** The names of its parents, then its own. */
  readonly names: Path;
  readonly spec: CheckedOption;
  readonly siblings: Spec;
}

export function optionsOf(siblings: Spec | undefined, parents: Path = []): SpecOption[] {
  if (!siblings) return [];
  return Object.entries(siblings).map(([name, spec]) => ({ name, names: [...parents, name], spec, siblings }));
}

/** The options and, after each, its sub-options. */
export function allOptions(spec: Spec | undefined, parents: Path = []): SpecOption[] {
  return optionsOf(spec, parents).flatMap((option) => [option, ...allOptions(option.spec.options, option.names)]);
}

export function spellings(name: string, { aliases = [] }: { readonly aliases?: readonly string[] }): string[] {
  return [name, ...aliases];
}

export function isReserved(name: string): boolean {
  return ['message', 'syslog_facility'].includes(name.toLowerCase());
}

export function specPath(names: Path): Path {
  return names.flatMap((name, depth) => [depth === 0 ? 'spec' : 'options', name]);
}

export function docPath(names: Path): Path {
  return names.flatMap((name, depth) => [depth === 0 ? 'options' : 'suboptions', name]);
}

/** A fault in the spec of an option, at one of its keys. `says` goes on from the option's name. */
export function specFault(code: SanityCode, { names }: SpecOption, key: keyof OptionSpec | '', says: string): Fault {
  const option = names.join('.');
  return { code, in: 'spec', path: [...specPath(names), key], option, message: `Option '${option}' ${says}` };
}

/** `undefined` when the value does not fit. An unknown type has its own finding, and converts nothing. */
function converted(type: string, value: Value): Value | undefined {
  const known = typeNames.find((name) => name === type);
  if (value === null || known === undefined) return value;
  try {
    return convert(known, value);
  } catch (error) {
    if (error instanceof RunbookError) return undefined;
    throw error;
  }
}

/** The value as the option would receive it, or `undefined` when it does not fit. */
export function asOptionValue({ type = 'str', elements, python }: CheckedOption, value: unknown): Value | undefined {
  const whole = converted(type, (value ?? null) as Value);
  if (!Array.isArray(whole) || elements === undefined || python) return whole;
  const items = whole.map((item) => converted(elements, item));
  return items.every((item) => item !== undefined) ? items : undefined;
}

/** The choices of a list are those of its elements. */
export function choiceType({ type = 'str', elements = 'raw' }: OptionSpec): string {
  return type === 'list' ? elements : type;
}

export function asChoice(option: CheckedOption, value: unknown): Value | undefined {
  return converted(option.python ? (option.type ?? 'str') : choiceType(option), value as Value);
}

export function show(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) => (typeof item === 'bigint' ? String(item) : item)) ?? 'nothing';
}
