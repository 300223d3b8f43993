import type { Dict, Value } from '../values.ts';

/** The closed table of option types, with what a module receives for each. */
export interface OptionTypes {
  str: string;
  path: string;
  bool: boolean;
  int: number;
  float: number;
  list: Value[];
  dict: Dict;
  raw: Value;
  json: string;
  jsonarg: string;
  bytes: number;
  bits: number;
  /** A map, a multi-document string, or a list of either; received as a flat list of objects. */
  manifests: Dict[];
}

export type TypeName = keyof OptionTypes;

/** `[option, value, needed]`: with `option` at `value`, all of `needed` must be given, or any one if a `true` follows. */
export type RequiredIf = readonly [option: string, value: Value, needed: readonly string[], anyOne?: boolean];

export interface GroupRules {
  readonly mutuallyExclusive?: readonly (readonly string[])[];
  readonly requiredTogether?: readonly (readonly string[])[];
  readonly requiredOneOf?: readonly (readonly string[])[];
  readonly requiredIf?: readonly RequiredIf[];
  readonly requiredBy?: Readonly<Record<string, readonly string[]>>;
}

/** The group rules of an option apply to its sub-options. */
export interface OptionSpec extends GroupRules {
  /** `str` when absent. */
  readonly type?: TypeName;
  readonly elements?: TypeName;
  readonly required?: boolean;
  readonly default?: unknown;
  readonly choices?: readonly (string | number | boolean)[];
  readonly aliases?: readonly string[];
  /** Sub-options of a `dict`, or of each element of a list of dicts. */
  readonly options?: Spec;
  /** Fills in the sub-options' defaults even when the option is not given. */
  readonly applyDefaults?: boolean;
  /** Environment variables to read, in order, when the option is not given. */
  readonly env?: readonly string[];
  /** `true` masks the value in all output; `false` states that a secret-looking name holds no secret. */
  readonly noLog?: boolean;
  /** States that the name is one that Ansible reserves, and is kept because existing playbooks use it. */
  readonly reservedName?: boolean;
}

export type Spec = Readonly<Record<string, OptionSpec>>;

type Single<Option, Name> = Option extends { readonly options: infer Sub extends Spec }
  ? Params<Sub>
  : Option extends { readonly choices: readonly (infer Choice)[] }
    ? Choice
    : Name extends TypeName
      ? OptionTypes[Name]
      : never;

type Converted<Option> = Option extends { readonly type: 'list' }
  ? Single<Option, Option extends { readonly elements: infer Name } ? Name : 'raw'>[]
  : Single<Option, Option extends { readonly type: infer Name } ? Name : 'str'>;

type AlwaysSet = { readonly required: true } | { readonly default: unknown } | { readonly applyDefaults: true };

/** What `run` receives: canonical names only, converted, with defaults. An option left out or null is `undefined`. */
export type Params<S extends Spec> = {
  readonly [Name in keyof S as S[Name] extends AlwaysSet ? Name : never]: Converted<S[Name]>;
} & {
  readonly [Name in keyof S as S[Name] extends AlwaysSet ? never : Name]?: Converted<S[Name]> | undefined;
};

type Joined<Pieces> = Pieces extends readonly [infer First, ...infer Rest] ? First & Joined<Rest> : unknown;

/** Joins spec pieces. A repeated name throws, where a spread would hide it. */
export function joinSpecs<const Pieces extends readonly Spec[]>(
  ...pieces: Pieces
): { readonly [Name in keyof Joined<Pieces>]: Extract<Joined<Pieces>[Name], OptionSpec> } {
  const joined: Record<string, OptionSpec> = {};
  for (const [name, option] of pieces.flatMap((piece) => Object.entries(piece))) {
    if (Object.hasOwn(joined, name)) throw new Error(`option '${name}' is in two spec pieces`);
    joined[name] = option;
  }
  return joined as never;
}
