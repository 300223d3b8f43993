/** What a task read, apart from the project's own text. Only an edit to that text may get an object pruned. */
import type { Value } from '../../module_utils/values.ts';

/**
 * A value that chooses the environment: `extra:NAME`, `env:NAME`, `prompt:NAME`, `inventory:HOST:NAME`, `groups:HOST`
 * for the groups of one host, or `groups:` for the members of all.
 */
export type SelectionName = string;

export class Inputs {
  readonly selection = new Set<SelectionName>();
  /** The keys of the tasks that set a variable, a host or a group that it read. */
  readonly setBy = new Set<string>();
  /** The keys of those that would have, and were skipped. */
  readonly skippedSetters = new Set<string>();
  /** Absolute paths and patterns. Whether the run wrote one is known only at its end. */
  readonly files = new Set<string>();
  /** The first thing that it read which only a run can tell, such as `the register 'found'`. */
  runTime: string | undefined;

  add(other: Partial<Inputs> | undefined): this {
    if (!other) return this;
    for (const part of ['selection', 'setBy', 'skippedSetters', 'files'] as const) {
      for (const each of other[part] ?? []) this[part].add(each);
    }
    this.runTime ??= other.runTime;
    return this;
  }
}

/** What one task read on one host, over all the times that it ran there. */
export interface HostReads {
  /** For its loop and its arguments, and for those of the includes around it. */
  readonly inputs: Inputs;
  /** The same without its arguments. */
  readonly loop: Inputs;
  /** For its `when`, and that of the includes around it. */
  readonly conditions: Inputs;
}

export interface TaskReads {
  readonly byHost: Map<string, HostReads>;
  /** The names of its loop's items, skipped ones too. */
  readonly items: Set<string>;
  /** The files that its manifests come from, or would if it ran. */
  readonly files: Set<string>;
  /** The names of the objects that it would have written, as far as skipped runs of it tell. */
  readonly skippedNames: Set<string>;
  /** Its loop was worked out each time that the task was reached. */
  loopIsKnown: boolean;
  /** It has `runbook_prune: true`. */
  prunes: boolean;
}

/** What a whole run read. It fills as the run goes. */
export interface RunReads {
  /** By task key. */
  readonly tasks: ReadonlyMap<string, TaskReads>;
  /** By path, what tasks wrote or would have, with the files that each was made from. */
  readonly written: ReadonlyMap<string, ReadonlySet<string>>;
  /** The folders of the playbooks, roles and files of tasks that ran. */
  readonly folders: ReadonlySet<string>;
  /** The hosts that `add_host` or `group_by` touched. */
  readonly changedHosts: ReadonlyMap<string, unknown>;
  /** What the names of imports read. Any task may be there because of it. */
  importSelection(): SelectionName[];
  /** As written, or `undefined` if this run has no such value. */
  selectionValue(name: SelectionName): Value | undefined;
}
