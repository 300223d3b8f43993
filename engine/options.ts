import { RunbookError } from '../module_utils/errors.ts';
import { didYouMean } from '../module_utils/suggest.ts';

/** Each means what the flag of that name does. */
export interface StateOptions {
  readonly state?: string | undefined;
  readonly yes?: boolean | undefined;
  readonly allow?: readonly ('Namespace' | 'CRD' | 'PVC' | 'PV')[] | undefined;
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

const OPTION_TYPES: Readonly<Record<Exclude<keyof PlayOptions, 'playbooks'>, string>> = {
  state: 'string',
  yes: 'boolean',
  allow: 'array',
  deleteTimeout: 'number',
  inventory: 'array',
  limit: 'string',
  extraVars: 'object',
  tags: 'array',
  skipTags: 'array',
  startAtTask: 'string',
  check: 'boolean',
  diff: 'boolean',
  forks: 'number',
  forceHandlers: 'boolean',
  connection: 'string',
  verbosity: 'number',
  vaultIds: 'array',
  vaultPasswordFiles: 'array',
  prune: 'boolean',
  allowMassPrune: 'boolean',
  sandbox: 'boolean',
};

/** For callers with no type checker: a misspelt `check` must not become a real run. */
export function checkOptions(options: object): void {
  const types = new Map(Object.entries(OPTION_TYPES));
  for (const [name, value] of Object.entries(options)) {
    const type = types.get(name);
    if (!type) throw new RunbookError(`play() has no option '${name}'`, { hint: didYouMean(name, types.keys()) });
    const fits = type === 'array' ? Array.isArray(value) : typeof value === type;
    if (value !== undefined && !fits) throw new RunbookError(`The option ${name} of play() must be of type ${type}`);
  }
}
