/** The flags that an older Helm 3 lacks. */
import { ModuleError } from '../errors.ts';
import type { Flags, HelmVersion, Invocation } from './binary.ts';

interface Newer {
  readonly flag: string;
  /** The minor release of Helm 3 that brought it. */
  readonly since: number;
  /** Without it, the flag came to every command at once. */
  readonly verb?: string;
  /** What an older Helm gets in its place. Without it, the task fails. */
  readonly instead?: Flags;
}

const NEWER: readonly Newer[] = [
  // Before these, the command took its transport from the repository's entry, and a login tried plain HTTP if insecure.
  { verb: 'dependency update', flag: 'insecure-skip-tls-verify', since: 17, instead: {} },
  { verb: 'dependency update', flag: 'plain-http', since: 17, instead: {} },
  { verb: 'registry login', flag: 'plain-http', since: 18, instead: { insecure: true } },
  { verb: 'uninstall', flag: 'wait', since: 7 },
  { flag: 'wait-for-jobs', since: 5 },
  { flag: 'plain-http', since: 13 },
  { flag: 'reset-then-reuse-values', since: 14 },
  { flag: 'skip-schema-validation', since: 16 },
  { flag: 'take-ownership', since: 17 },
];

export function isOlderThan({ major, minor }: HelmVersion, minorOfHelm3: number): boolean {
  return major === 3 && minor < minorOfHelm3;
}

/** The command as the installed Helm can take it. The version is asked for only where it matters. */
export async function fitToVersion(invocation: Invocation, version: () => Promise<HelmVersion>): Promise<Invocation> {
  let { flags = {} } = invocation;
  for (const { flag, since, verb = invocation.verb, instead } of NEWER) {
    if (verb !== invocation.verb || !flags[flag] || !isOlderThan(await version(), since)) continue;
    if (!instead) {
      const option = flag.replaceAll('-', '_');
      throw new ModuleError(`${option} requires helm >= 3.${since}.0, current version is ${(await version()).text}`);
    }
    flags = { ...flags, [flag]: undefined, ...instead };
  }
  return { ...invocation, flags };
}
