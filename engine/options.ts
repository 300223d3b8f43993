import type { ConnectionFlags } from '../loader/connection-settings.ts';
import { RunbookError } from '../module_utils/errors.ts';
import { didYouMean } from '../module_utils/suggest.ts';
import type { createRegistry } from '../modules/registry.ts';

/** Each means what the flag of that name does. */
export interface StateOptions {
  readonly state?: string | undefined;
  readonly yes?: boolean | undefined;
  readonly allow?: readonly ('Namespace' | 'CRD' | 'PVC' | 'PV')[] | undefined;
  readonly deleteTimeout?: number | undefined;
}

/** What to play, and how. Each option means what the `runbook play` flag of that name does. */
export interface PlayOptions extends StateOptions, Omit<ConnectionFlags, 'askPass' | 'askBecomePass'> {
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
  readonly connection?: string | undefined;
  readonly modulePath?: readonly string[] | undefined;
  readonly pythonModules?: readonly string[] | undefined;
  /** False makes each task read its own objects. */
  readonly readAhead?: boolean | undefined;
  readonly verbosity?: number | undefined;
  readonly vaultIds?: readonly string[] | undefined;
  readonly vaultPasswordFiles?: readonly string[] | undefined;
  readonly prune?: boolean | undefined;
  readonly allowMassPrune?: boolean | undefined;
  readonly flushCache?: boolean | undefined;
  readonly sandbox?: boolean | undefined;
  /** Such as `'2.18'`. */
  readonly ansibleVersion?: string | undefined;
}

/** `PlayOptions`, and what only runbook's own commands and tests may set. */
export interface PlaySettings extends PlayOptions, ConnectionFlags {
  readonly askVaultPass?: boolean | undefined;
  readonly step?: boolean | undefined;
  /** A check run that never writes, even for `check_mode: false`. */
  readonly plan?: boolean | undefined;
  readonly runReadOnly?: boolean | undefined;
  readonly createRegistry?: typeof createRegistry | undefined;
}

export interface PlanOptions extends Omit<PlayOptions, 'check' | 'yes' | 'deleteTimeout' | 'allowMassPrune'> {
  readonly detailedExitcode?: boolean | undefined;
  readonly runReadOnly?: boolean | undefined;
}

export interface StatusOptions extends Pick<StateOptions, 'state'> {
  readonly wait?: boolean | undefined;
  /** In seconds. Giving it implies `wait`. */
  readonly waitTimeout?: number | undefined;
  readonly detailedExitcode?: boolean | undefined;
}

export interface DeleteOptions extends StateOptions {
  /** Only these, as `runbook state list` shows them. */
  readonly addresses?: readonly string[] | undefined;
  readonly context?: string | undefined;
  readonly cluster?: string | undefined;
  readonly detailedExitcode?: boolean | undefined;
}

type Types<Options> = Readonly<Record<Exclude<keyof Options, 'playbooks'>, string>>;

const OF_RUNS = {
  state: 'string',
  allow: 'array',
  inventory: 'array',
  limit: 'string',
  extraVars: 'object',
  tags: 'array',
  skipTags: 'array',
  startAtTask: 'string',
  diff: 'boolean',
  forks: 'number',
  forceHandlers: 'boolean',
  connection: 'string',
  modulePath: 'array',
  pythonModules: 'array',
  readAhead: 'boolean',
  user: 'string',
  privateKey: 'string',
  timeout: 'number',
  sshCommonArgs: 'string',
  sshExtraArgs: 'string',
  scpExtraArgs: 'string',
  sftpExtraArgs: 'string',
  connectionPasswordFile: 'string',
  become: 'boolean',
  becomeUser: 'string',
  becomeMethod: 'string',
  becomePasswordFile: 'string',
  verbosity: 'number',
  vaultIds: 'array',
  vaultPasswordFiles: 'array',
  prune: 'boolean',
  flushCache: 'boolean',
  sandbox: 'boolean',
  ansibleVersion: 'string',
};

const OF_DELETING = { state: 'string', allow: 'array', yes: 'boolean', deleteTimeout: 'number' };

const OPTION_TYPES = {
  play: { ...OF_RUNS, ...OF_DELETING, check: 'boolean', allowMassPrune: 'boolean' } satisfies Types<PlayOptions>,
  plan: { ...OF_RUNS, detailedExitcode: 'boolean', runReadOnly: 'boolean' } satisfies Types<PlanOptions>,
  status: {
    state: 'string',
    wait: 'boolean',
    waitTimeout: 'number',
    detailedExitcode: 'boolean',
  } satisfies Types<StatusOptions>,
  delete: {
    ...OF_DELETING,
    addresses: 'array',
    context: 'string',
    cluster: 'string',
    detailedExitcode: 'boolean',
  } satisfies Types<DeleteOptions>,
};

/** For callers with no type checker: a misspelt `check` must not become a real run. */
export function checkOptions(operation: keyof typeof OPTION_TYPES, options: object): void {
  const types = new Map(Object.entries(OPTION_TYPES[operation]));
  for (const [name, value] of Object.entries(options)) {
    const type = types.get(name);
    if (!type)
      throw new RunbookError(`${operation}() has no option '${name}'`, { hint: didYouMean(name, types.keys()) });
    const fits = type === 'array' ? Array.isArray(value) : typeof value === type;
    if (value !== undefined && !fits)
      throw new RunbookError(`The option ${name} of ${operation}() must be of type ${type}`);
  }
}
