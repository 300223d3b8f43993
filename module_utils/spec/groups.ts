import { pythonStr } from '../python/repr.ts';
import type { Value } from '../values.ts';
import type { GroupRules } from './types.ts';

type IsSet = (name: string) => boolean;

/** Judged on what the user gave, before defaults. */
export function exclusionFaults(rules: GroupRules, isGiven: IsSet): string[] {
  const clashes = (rules.mutuallyExclusive ?? []).filter((group) => group.filter(isGiven).length > 1);
  if (clashes.length === 0) return [];
  return [`parameters are mutually exclusive: ${clashes.map((group) => group.join('|')).join(', ')}`];
}

/** Judged with defaults filled in. */
export function requirementFaults(rules: GroupRules, isSet: IsSet, values: Readonly<Record<string, Value>>): string[] {
  const missing = (names: readonly string[]): string[] => names.filter((name) => !isSet(name));
  const faults: string[] = [];
  for (const group of rules.requiredTogether ?? []) {
    if (group.some(isSet) && !group.every(isSet)) faults.push(`parameters are required together: ${group.join(', ')}`);
  }
  for (const group of rules.requiredOneOf ?? []) {
    if (!group.some(isSet)) faults.push(`one of the following is required: ${group.join(', ')}`);
  }
  for (const [name, value, needed, anyOne] of rules.requiredIf ?? []) {
    if (values[name] !== value || (anyOne ? needed.some(isSet) : needed.every(isSet))) continue;
    faults.push(
      `${name} is ${pythonStr(value)} but ${anyOne ? 'any' : 'all'} of the following are missing: ${missing(needed).join(', ')}`,
    );
  }
  for (const [name, needed] of Object.entries(rules.requiredBy ?? {})) {
    if (isSet(name) && !needed.every(isSet)) {
      faults.push(`missing parameter(s) required by '${name}': ${missing(needed).join(', ')}`);
    }
  }
  return faults;
}
