import { convert } from '../../module_utils/spec/convert.ts';
import type { Spec } from '../../module_utils/spec/types.ts';
import { didYouMean } from '../../module_utils/suggest.ts';
import { type Dict, dictSet, type Value } from '../../module_utils/values.ts';
import type { LookupContext } from '../environment.ts';
import { fail } from '../errors.ts';
import type { Scope } from '../runtime/scope.ts';

export interface BuiltinContext extends Omit<LookupContext, 'variable' | 'renderFile'> {
  readonly scope: Scope;
  /** `files`, `templates` or `vars`, by the task that loops. */
  readonly defaultFolder: string;
}

export type BuiltinLookup = (terms: Value[], options: Dict, context: BuiltinContext) => Value[] | Promise<Value[]>;

type Widened<T> = T extends boolean
  ? boolean
  : T extends number
    ? number
    : T extends string
      ? string
      : Value | undefined;

/**
 * Lays options over their defaults, converting each to the type of its default. An unknown one is refused,
 * or with `lenient` warned of: Ansible lets most lookups take any keyword, and working playbooks have strays.
 */
export function readOptions<T extends Record<string, boolean | number | string | undefined>>(
  given: Dict,
  defaults: T,
  lenient?: Pick<LookupContext, 'warn'>,
): { [Name in keyof T]: Widened<T[Name]> } {
  const options: Record<string, unknown> = { ...defaults };
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(defaults, name)) {
      const hint = didYouMean(name, Object.keys(defaults));
      if (!lenient) fail(`it has no option '${name}'`, hint);
      lenient.warn(`The lookup has no option '${name}', so it has no effect. ${hint ?? ''}`.trim());
      continue;
    }
    const kind = typeof defaults[name];
    if (kind === 'undefined') options[name] = value;
    else if (value !== null)
      options[name] = convert(kind === 'boolean' ? 'bool' : kind === 'number' ? 'int' : 'str', value);
  }
  return options as { [Name in keyof T]: Widened<T[Name]> };
}

/** For a lookup with a spec. Ansible lets any keyword through, so playbooks carry some that never did anything. */
export function withoutStrays(lookup: string, given: Dict, spec: Spec, context: Pick<LookupContext, 'warn'>): Dict {
  const known = new Set(Object.entries(spec).flatMap(([name, { aliases = [] }]) => [name, ...aliases]));
  for (const name of Object.keys(given)) {
    if (!known.has(name)) context.warn(`The ${lookup} lookup has no option '${name}', so it has no effect`);
  }
  return Object.fromEntries(Object.entries(given).filter(([name]) => known.has(name)));
}

/** Splits a term such as `path length=12 chars='a b'` into what comes before the first option, and the options. */
export function splitTerm(term: string, names: readonly string[]): { subject: string; options: Dict } {
  const first = new RegExp(`(?:^|\\s)(?:${names.join('|')})=`).exec(term)?.index ?? term.length;
  const options: Dict = {};
  const rest = term
    .slice(first)
    .replace(/(\w+)=(?:"([^"]*)"|'([^']*)'|(\S*))/g, (_, name: string, ...values: (string | undefined)[]) => {
      dictSet(options, name, values[0] ?? values[1] ?? values[2] ?? '');
      return '';
    });
  if (rest.trim() !== '') fail(`'${rest.trim()}' is not of the form option=value`);
  return { subject: term.slice(0, first).trim(), options };
}
