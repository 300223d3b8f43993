/** What the flags say, and what the environment says over them. */
import type { PlaySettings } from '../engine/options.ts';
import { RunbookError } from '../module_utils/errors.ts';
import type { Environment } from '../module_utils/files.ts';
import type { ElectionSettings } from './election.ts';
import type { BindAddress, MetricsSettings } from './endpoints.ts';
import type { Watch } from './watches.ts';

export type LoggedEvents = 'tasks' | 'everything' | 'nothing';

/** Times are in milliseconds. */
export interface OperatorSettings {
  readonly cwd: string;
  readonly env: Environment;
  readonly watchesFile: string;
  readonly kubeconfig: string | undefined;
  /** Zero for none. */
  readonly reconcilePeriod: number;
  readonly maxConcurrentReconciles: number;
  readonly injectOwnerRef: boolean;
  readonly verbosity: number;
  readonly loggedEvents: LoggedEvents;
  /** What every play is given. */
  readonly play: Omit<PlaySettings, 'playbooks'>;
  readonly probes: BindAddress | undefined;
  readonly metrics: MetricsSettings | undefined;
  readonly proxyPort: number | undefined;
  /** Negative for no limit. */
  readonly gracefulShutdownTimeout: number;
  readonly election: ElectionSettings | undefined;
}

export const MOST_VERBOSITY = 7;

/** Empty for all. */
export function watchedNamespaces(env: Environment): string[] {
  const names = (env.WATCH_NAMESPACE ?? '').split(',').map((name) => name.trim());
  return [...new Set(names.filter(Boolean))];
}

function numberForKind(
  prefix: string,
  { kind, group }: Watch,
  env: Environment,
  least: number,
  most: number,
): number | undefined {
  const name = `${prefix}_${kind}_${group}`.replaceAll('.', '_').toUpperCase();
  const text = env[name]?.trim();
  if (!text) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new RunbookError(`${name} must be a whole number from ${least} to ${most}`);
}

export function workersFor(watch: Watch, { env, maxConcurrentReconciles }: OperatorSettings): number {
  const read = (prefix: string): number | undefined => numberForKind(prefix, watch, env, 1, 100_000);
  return read('MAX_CONCURRENT_RECONCILES') ?? read('WORKER') ?? maxConcurrentReconciles;
}

export function verbosityFor(watch: Watch, { env, verbosity }: OperatorSettings): number {
  return numberForKind('ANSIBLE_VERBOSITY', watch, env, 0, MOST_VERBOSITY) ?? verbosity;
}
