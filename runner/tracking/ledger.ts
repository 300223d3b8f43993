import type { Change, Intent, ResourceRef, LiveIdentity } from '../../module_utils/resources.ts';
import type { ModuleTraits } from '../../module_utils/traits.ts';
import type { Dict } from '../../module_utils/values.ts';

/** A task as written in the playbook, whether or not it ran. */
export interface OutlineTask {
  /** Its `id`; else its play, include chain, name and occurrence. A task inside an include extends that include's key. */
  readonly key: string;
  /** A digest of its unrendered arguments, with secrets left out. */
  readonly fingerprint: string;
  /** The module's short name, or `include` for a dynamic include. */
  readonly module: string;
  readonly traits: ModuleTraits;
  /** Its unrendered arguments; none where a template may add to them. They are never stored. */
  readonly args: Dict;
  /** An include that may load other tasks on another run, though nobody edits it. */
  readonly choosesTarget: boolean;
}

/** How much of a task ran on one host. `partly`: a skipped item or an empty loop. A task never reported did not run. */
export type Coverage = 'fully' | 'partly' | 'skipped';

/** What the runner tells the state. The runner itself knows nothing of state. */
export interface Ledger {
  /** Absent when nothing can be recorded, as in a preview. */
  readonly owner: string | undefined;
  /** Every static task before the run starts, and an include's tasks when it is loaded: `loaded` then starts their keys. */
  outline(tasks: readonly OutlineTask[], loaded?: string): void;
  ran(taskKey: string, coverage: Coverage): void;
  /** The run proves nothing about what is unwanted: a failure, even a hidden one, or an early end. */
  blockPrune(reason: string): void;
  claim(taskKey: string, resource: ResourceRef, intent: Intent, live: LiveIdentity | undefined): Promise<void>;
  /** Real writes only. A rejection stops the write. */
  beforeChange(taskKey: string, change: Change): Promise<void>;
  written(taskKey: string, change: Change, resource: LiveIdentity & { readonly name?: string }): Promise<void>;
  /** The write and its wait succeeded. */
  afterChange(taskKey: string, change: Change): Promise<void>;
}
