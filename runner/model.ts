/** What a run keeps while it goes, from the whole run down to one task on one host. */
import type { Project } from '../loader/load.ts';
import type { Play, Step, Task } from '../loader/playbook.ts';
import type { RunContext } from '../module_utils/module.ts';
import type { Source, SourceDict, WrittenTexts } from '../templating/index.ts';
import type { HostStats, TaskRef } from '../events/types.ts';
import type { CustomStats } from './custom-stats.ts';
import type { Frame } from './play/frame.ts';
import type { Inclusion } from './play/includes.ts';
import type { Jobs } from './task/jobs.ts';
import type { RunOptions } from './options.ts';
import type { Outline } from './tracking/outline.ts';
import type { RunTracker } from './tracking/run-tracker.ts';
import type { TaskTracker } from './tracking/task-tracker.ts';
import type { Scope } from './vars/scope.ts';
import type { Slots } from '../module_utils/slots.ts';

/** In a plan, a `predicted` value comes from a dry run, and an `unknown` one from a task that had none. */
export type Uncertainty = 'predicted' | 'unknown';

/** The variables that tasks give a host, each kind with its own precedence. */
export interface SetVariables {
  /** By the name of the variable, such as `ansible_hostname`. */
  readonly facts: Map<string, Source>;
  readonly included: Map<string, Source>;
  /** From `set_fact` and `register`. */
  readonly set: Map<string, Source>;
}

export interface Host extends SetVariables {
  readonly name: string;
  readonly uncertain: Map<string, Uncertainty>;
  /** It is skipping to the next `rescue` or `always`. If none clears this, it takes no part in later plays. */
  failed: boolean;
  /** It failed with no `rescue` ahead. Unlike `failed`, this stays set during `always`. */
  lost: boolean;
  unreachable: boolean;
}

export interface Run {
  readonly project: Project;
  readonly options: RunOptions;
  /** Its `cwd` is replaced by each play's folder. */
  readonly context: RunContext;
  readonly hosts: Map<string, Host>;
  readonly stats: Map<string, HostStats>;
  readonly slots: Slots;
  readonly jobs: Jobs;
  readonly customStats: CustomStats;
  readonly outline: Outline;
  /** Present when there is a ledger. */
  readonly tracker: RunTracker | undefined;
  /** Each host's layers, strongest first, by playbook folder and host. Cleared when a task changes the inventory. */
  readonly inventoryVariables: Map<string, readonly SourceDict[]>;
  /** The strings that may be evaluated as expressions: the project's, and those that this run has loaded. */
  readonly written: WrittenTexts;
  readonly warned: Set<string>;
  /** The name that `--start-at-task` still waits for. */
  startAt: string | undefined;
  /** `--step` still asks before each task. */
  stepping: boolean;
  lastId: number;
  lastStep: number;
  /** In a plan: some task would have changed something, so the world that later tasks read is not the one they would. */
  predictedChange: boolean;
  /** In a plan: the files and folders that tasks would have written. */
  readonly unwritten: Set<string>;
  unknown: number;
}

export interface Handler {
  readonly task: Task;
  readonly frame: Frame;
  /** The `block` that holds it, or the first of the handlers that are listed with it between two blocks. */
  readonly group: Step;
  /** For each host, the names of the tasks that notified it. */
  readonly notified: Map<Host, Set<string>>;
}

/** A play on one batch of its hosts: all of them, unless it has `serial`. */
export interface Batch {
  readonly run: Run;
  readonly play: Play;
  readonly context: RunContext;
  readonly allHosts: readonly Host[];
  readonly hosts: readonly Host[];
  readonly answers: SourceDict;
  readonly varsFiles: Map<Host | undefined, readonly SourceDict[]>;
  readonly varsByFile: Map<string, SourceDict>;
  /** What the play's public roles export. */
  readonly roleVars: Map<string, Source>;
  readonly roleDefaults: Map<string, Source>;
  readonly roleNames: { readonly direct: string[]; readonly dependencies: Set<string> };
  /** By role identity, the hosts that have been through it. */
  readonly completedRoles: Map<string, Set<Host>>;
  readonly handlers: Handler[];
  /** Hosts that `meta` took out of the play. */
  readonly ended: Set<Host>;
  readonly name: string;
  maxFailPercentage: number | undefined;
  /** Set when nothing more may run: in this play, or in the whole run. */
  stop: 'play' | 'run' | undefined;
}

/** One task on one host. */
export interface TaskRun {
  readonly batch: Batch;
  readonly host: Host;
  readonly task: Task;
  /** With the task's own keywords. */
  readonly frame: Frame;
  readonly ref: TaskRef;
  readonly scope: Scope;
  /** Present when there is a ledger. */
  tracker?: TaskTracker;
  /** What a dynamic include asks for: one entry, or one for each loop item. */
  readonly includes: Inclusion[];
  noLog: boolean;
}

export function hostNamed(run: Run, name: string): Host {
  let host = run.hosts.get(name);
  if (!host) {
    host = { name, ...noVariables(), uncertain: new Map(), failed: false, lost: false, unreachable: false };
    for (const [fact, value] of Object.entries(run.options.factCache?.read(name) ?? {})) host.facts.set(fact, value);
    run.hosts.set(name, host);
  }
  return host;
}

export function noVariables(): SetVariables {
  return { facts: new Map(), included: new Map(), set: new Map() };
}

export function statsOf(run: Run, { name }: Host): HostStats {
  let stats = run.stats.get(name);
  if (!stats) {
    stats = { ok: 0, changed: 0, unreachable: 0, failed: 0, skipped: 0, rescued: 0, ignored: 0 };
    run.stats.set(name, stats);
  }
  return stats;
}

/** Whether the host takes the next task of the frame. */
export function isActive(batch: Batch, frame: Frame, host: Host): boolean {
  if (host.failed || host.unreachable || batch.ended.has(host) || batch.context.signal.aborted) return false;
  return !frame.roles.some(({ ended }) => ended.has(host));
}
