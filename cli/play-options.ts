import type { GuardedKind } from '../state/guards.ts';

/** Each means what the flag of that name does. */
export interface StateOptions {
  readonly state?: string | undefined;
  readonly yes?: boolean | undefined;
  readonly allow?: readonly GuardedKind[] | undefined;
  readonly deleteTimeout?: number | undefined;
}

/** What to play, and how. Each option means what the `runbook play` flag of that name does. */
export interface PlayOptions extends StateOptions {
  readonly playbooks: readonly string[];
  readonly inventory?: readonly string[] | undefined;
  readonly limit?: string | undefined;
  /** Arguments of `-e`, or variables as data. */
  readonly extraVars?: readonly string[] | Readonly<Record<string, unknown>> | undefined;
  readonly tags?: readonly string[] | undefined;
  readonly skipTags?: readonly string[] | undefined;
  readonly startAtTask?: string | undefined;
  readonly check?: boolean | undefined;
  readonly diff?: boolean | undefined;
  readonly forks?: number | undefined;
  readonly forceHandlers?: boolean | undefined;
  readonly connection?: 'local' | undefined;
  readonly verbosity?: number | undefined;
  readonly vaultIds?: readonly string[] | undefined;
  readonly vaultPasswordFiles?: readonly string[] | undefined;
  readonly prune?: boolean | undefined;
  readonly allowMassPrune?: boolean | undefined;
  readonly sandbox?: boolean | undefined;
}
