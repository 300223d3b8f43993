import type { Worker } from '../executors/python/worker.ts';
import type { AnsibleVersion } from '../loader/ansible-version.ts';
import type { LanguageSettings } from '../loader/config.ts';
import type { ConnectionSettings } from '../loader/connection-settings.ts';
import type { FactCache } from '../loader/fact-cache.ts';
import type { Inventory } from '../loader/inventory/index.ts';
import type { Environment } from '../module_utils/files.ts';
import type { Clock, ModuleContext, RunContext } from '../module_utils/module.ts';
import type { Source, SourceDict, WrittenTexts } from '../templating/index.ts';
import type { SharedResources } from '../module_utils/shared.ts';
import type { Emit, HostStats } from '../events/types.ts';
import type { Ledger } from './tracking/ledger.ts';

/** What chooses the hosts and tasks of a run. */
export interface Selection {
  readonly inventory: Inventory<Source>;
  readonly extraVars?: SourceDict | undefined;
  readonly tags?: readonly string[] | undefined;
  readonly skipTags?: readonly string[] | undefined;
  readonly limit?: string | undefined;
  readonly env: Environment;
}

/** The registry, vault and plugins are those that the project was loaded with. */
export interface RunOptions extends Selection {
  /** The plain strings of this run's `-e` arguments and inventory. */
  readonly written?: WrittenTexts | undefined;
  readonly emit: Emit;
  readonly secret: RunContext['secret'];
  readonly startAtTask?: string | undefined;
  /** How many tasks may run at once, over hosts and `depends_on`. */
  readonly forks?: number | undefined;
  readonly check?: boolean | undefined;
  readonly diff?: boolean | undefined;
  /** Check mode that no task can opt out of, and where a task that needs the outcome of a write is unknown. */
  readonly plan?: boolean | undefined;
  /** A plan runs the commands that have `changed_when: false`. */
  readonly runReadOnly?: boolean | undefined;
  /** False makes each task read its own objects. */
  readonly readAhead?: boolean | undefined;
  readonly forceHandlers?: boolean | undefined;
  /** For hosts whose inventory and play name no connection. */
  readonly connection?: string | undefined;
  readonly connections?: ConnectionSettings | undefined;
  /** Runs what runbook lacks in the user's Ansible. */
  readonly worker?: Worker | undefined;
  readonly verbosity?: number | undefined;
  readonly language?: LanguageSettings | undefined;
  readonly ansibleVersion?: AnsibleVersion | undefined;
  readonly factCache?: FactCache | undefined;
  /** For `meta: refresh_inventory`. */
  readonly readInventory?: (() => Promise<Inventory<Source>>) | undefined;
  /** For `--step`. Gives what the user typed, or `undefined` at the end of the input. */
  readonly confirmTask?: ((question: string) => Promise<string | undefined>) | undefined;
  /** For `ansible_config_file`. */
  readonly configFile?: string | undefined;
  /** On abort nothing new starts, and running tasks settle. */
  readonly signal?: AbortSignal | undefined;
  readonly clock?: Clock | undefined;
  readonly prompt?: ModuleContext['prompt'] | undefined;
  /** What outlives the run, such as connections. */
  readonly pool?: SharedResources | undefined;
  readonly ledger?: Ledger | undefined;
  /** Counted into as the run goes, for a caller that may have to report before the end. */
  readonly stats?: Map<string, HostStats> | undefined;
}

export interface RunResult {
  readonly stats: ReadonlyMap<string, HostStats>;
  /** A task failed and was neither ignored nor rescued. */
  readonly failed: boolean;
  /** A host was unreachable, a task needs what is not installed, or a play could not start. The reason has been emitted. */
  readonly refused: boolean;
  readonly interrupted: boolean;
  /** In a plan, how many tasks could not be foreseen. */
  readonly unknown: number;
}
