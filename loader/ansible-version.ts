/** The release of ansible-core whose rules a run follows. */
import type { Value } from '../module_utils/values.ts';

export interface AnsibleVersion {
  readonly minor: number;
  readonly revision: number;
}

export const DEFAULT_ANSIBLE_VERSION: AnsibleVersion = { minor: 20, revision: 3 };

/** By minor version, the revision that `ansible_version` reports when none is given. */
const REVISIONS: Readonly<Record<number, number>> = { 15: 13, 16: 14, 17: 14, 18: 6, 19: 3, 20: 3 };

export function parseAnsibleVersion(value: Value): AnsibleVersion | undefined {
  // YAML reads an unquoted 2.20 as the number 2.2.
  const text = typeof value === 'number' ? value.toFixed(2) : value;
  const [, minor, revision] = (typeof text === 'string' && /^2\.(\d\d)(?:\.(\d{1,3}))?$/.exec(text.trim())) || [];
  const usual = REVISIONS[Number(minor)];
  return usual === undefined ? undefined : { minor: Number(minor), revision: Number(revision ?? usual) };
}

/** ansible-core 2.19 changed what templates and conditions give. */
export function hasOlderRules({ minor }: AnsibleVersion = DEFAULT_ANSIBLE_VERSION): boolean {
  return minor < 19;
}
