/** Rules on the groups of options: mutually exclusive, required together, one of, if and by. */
import type { GroupRules, Spec } from '../../module_utils/spec/types.ts';
import { dictGet } from '../../module_utils/values.ts';
import type { Declaration } from '../declaration.ts';
import { extra, type Fault, type Faults, type Path, quoted, type SanityCode } from '../finding.ts';
import { allOptions, asChoice, asOptionValue, show, specPath } from '../options.ts';

/** The module, or an option with sub-options. */
interface Holder {
  readonly rules: GroupRules & { readonly python?: boolean };
  readonly spec: Spec;
  readonly names: Path;
}

const PLAIN_GROUPS = [
  ['mutuallyExclusive', 'mutually_exclusive'],
  ['requiredTogether', 'required_together'],
  ['requiredOneOf', 'required_one_of'],
] as const;

function groupFault({ names, rules }: Holder, rule: keyof GroupRules, code: SanityCode, says: string): Fault {
  const option = names.join('.') || undefined;
  const key = rules.python ? code.replace(/-.*/, '') : rule;
  const message = `${key}${option ? ` of '${option}'` : ''} ${says}`;
  return { code, in: 'spec', path: [...specPath(names), rule], option, message };
}

function* membersAreOptions(spec: Spec, group: unknown): Iterable<['type' | 'collision' | 'unknown', string]> {
  if (!Array.isArray(group) || !group.every((name) => typeof name === 'string')) {
    yield ['type', `has ${show(group)} where a list of option names belongs`];
    return;
  }
  const repeated = group.filter((name, index) => group.indexOf(name) < index);
  if (repeated.length > 0) yield ['collision', `repeats ${quoted(repeated)}`];
  const unknown = group.filter((name) => !Object.hasOwn(spec, name));
  if (unknown.length > 0) yield ['unknown', `names an option that does not exist: ${quoted(unknown)}`];
}

function* plainGroups(holder: Holder): Faults {
  for (const [rule, prefix] of PLAIN_GROUPS) {
    for (const group of holder.rules[rule] ?? []) {
      for (const [kind, says] of membersAreOptions(holder.spec, group)) {
        yield groupFault(holder, rule, `${prefix}-${kind}`, says);
      }
    }
  }
}

function* requiredIf(holder: Holder): Faults {
  const fault = (code: SanityCode, says: string): Fault => groupFault(holder, 'requiredIf', code, says);
  for (const [key, value, needed, anyOne = false] of holder.rules.requiredIf ?? []) {
    for (const [kind, says] of membersAreOptions(holder.spec, needed)) {
      yield fault(`required_if-requirements-${kind}`, says);
    }
    if (typeof anyOne !== 'boolean') {
      yield fault('required_if-is_one_of-type', `has ${show(anyOne)} as a fourth item, where true or false belongs`);
    }
    if (Array.isArray(needed) && needed.includes(key)) {
      yield fault('required_if-key-in-requirements', `makes '${key}' require itself`);
    }
    const trigger = dictGet(holder.spec, key);
    if (!trigger) {
      yield fault('required_if-unknown-key', `depends on '${key}', which is not an option`);
      continue;
    }
    const offered = trigger.type === 'list' || (trigger.choices?.includes(asChoice(trigger, value) as string) ?? true);
    const hasType = asOptionValue(trigger, value) !== undefined;
    if (!offered || !hasType) {
      const says = `waits for '${key}' to be ${show(value)}, which it never can be`;
      yield extra(fault('required_if-value-type', says), hasType);
    }
  }
}

function* requiredBy(holder: Holder): Faults {
  for (const [key, needed] of Object.entries(holder.rules.requiredBy ?? {})) {
    for (const [kind, says] of membersAreOptions(holder.spec, [key, ...needed])) {
      if (kind !== 'type') yield groupFault(holder, 'requiredBy', `required_by-${kind}`, says);
    }
  }
}

export function* checkGroups(declaration: Declaration): Faults {
  const holders: Holder[] = [
    { rules: declaration, spec: declaration.spec ?? {}, names: [] },
    ...allOptions(declaration.spec).map(({ spec, names }) => ({ rules: spec, spec: spec.options ?? {}, names })),
  ];
  for (const holder of holders) {
    for (const rule of [plainGroups, requiredIf, requiredBy]) yield* rule(holder);
  }
}
