import type { Change, Intent, ResourceRef, LiveIdentity } from '../../module_utils/resources.ts';
import type { ModuleTraits } from '../../module_utils/traits.ts';
import type { Dict, Value } from '../../module_utils/values.ts';
import type { RunReads } from './inputs.ts';

/** A task as written in the playbook, whether or not it ran. */
export interface OutlineTask {
  /** Its `id`; else its play, include chain, name and occurrence. A task inside an include extends that include's key. */
  readonly key: string;
  /** A digest of its unrendered arguments and variables, with secrets left out. */
  readonly fingerprint: string;
  /** The same for its loop, if it has one. */
  readonly loop: string | undefined;
  /** The absolute path of the file that holds it. */
  readonly file: string;
  /** It is a dynamic include. */
  readonly isInclude: boolean;
  readonly traits: ModuleTraits;
  /** Its unrendered arguments; none where a template may add to them. They are never stored. */
  readonly args: Dict;
  /** What decides which tasks an include loads: its text alone, the items of its loop, or any other template. */
  readonly target: 'fixed' | 'by item' | 'chosen';
}

/** One call of a module, or one inclusion. */
export interface TaskPass {
  /** The task's key. */
  readonly task: string;
  readonly host: string;
  /** The item of each loop that it is in, outermost first. `loop` is the key of the task that has the loop. */
  readonly items: readonly { readonly loop: string; readonly name: string; readonly value: Value }[];
}

/** How much of a task ran on one host. `partly`: some item or document was left out. A task never reported did not run. */
export type Coverage = 'fully' | 'partly' | 'skipped';

/** What the runner tells the state. The runner itself knows nothing of state. */
export interface Ledger {
  /** Absent when nothing can be recorded, as in a preview. */
  readonly owner: string | undefined;
  /** Every static task before the run starts, and an include's tasks when it is loaded: `loaded` then starts their keys. */
  outline(tasks: readonly OutlineTask[], loaded?: string): void;
  /** Is called once, before the first task. */
  watch(reads: RunReads): void;
  /** Before a module that can change anything without the gate. A rejection stops it. */
  beforeOpaque(): Promise<void>;
  ran(taskKey: string, coverage: Coverage): void;
  /** The run proves nothing about what is unwanted: a failure, even a hidden one, or an early end. */
  blockPrune(reason: string): void;
  claim(pass: TaskPass, resource: ResourceRef, intent: Intent, live: LiveIdentity | undefined): Promise<void>;
  /** Real writes only. A rejection stops the write. */
  beforeChange(pass: TaskPass, change: Change): Promise<void>;
  written(pass: TaskPass, change: Change, resource: LiveIdentity & { readonly name?: string }): Promise<void>;
  /** The write and its wait succeeded. */
  afterChange(pass: TaskPass, change: Change): Promise<void>;
}
