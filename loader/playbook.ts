/** A playbook as written: checked for shape, with templates still unrendered and a position on everything. */
import type { Position } from '../module_utils/errors.ts';
import type { ModuleEntry } from '../module_utils/module.ts';
import { CAUTIOUS_TRAITS, type ModuleTraits, PLAIN_TRAITS } from '../module_utils/traits.ts';
import type { Source, SourceDict, WrittenTexts } from '../templating/source.ts';
import type { InheritedKeyword, MetaAction } from './keywords.ts';
import type { Site } from './site.ts';

export interface Field {
  readonly value: Source;
  readonly position: Position;
}

/** What a play, role, block or import hands down to its tasks. */
export interface Keywords extends Readonly<Partial<Record<InheritedKeyword, Field>>> {
  /** Bare expressions, or booleans. All must hold. */
  readonly when: readonly Field[];
  readonly tags: readonly string[];
  readonly vars?: SourceDict | undefined;
}

export interface Arguments {
  /** Options by the name written, from the mapping, `k=v` text and `args`. A free-form argument is under its option. */
  readonly values: SourceDict;
  readonly positions: ReadonlyMap<string, Position>;
  /** Templates that give further options when the task runs, as in `args: "{{ options }}"`. */
  readonly templates: readonly Field[];
}

export interface ModuleAction {
  readonly type: 'module';
  readonly module: ModuleEntry;
  readonly args: Arguments;
}

export interface IncludeAction {
  readonly type: 'include_tasks' | 'include_role';
  /** The target is under `file` for tasks, and `name` for a role. */
  readonly args: Arguments;
  readonly apply?: Keywords | undefined;
  /** The tags under `apply` that are templates. They may use the loop's item. */
  readonly lateTags: readonly Field[];
  readonly site: Site;
}

/** `action: "{{ name }}"`. Its module, and so the meaning of its arguments, is known only when it runs. */
export interface TemplatedAction {
  readonly type: 'templated';
  readonly name: Field;
  /** As written, for what only needs to know their text. */
  readonly args: Arguments;
  /** Throws if there is no such module, or the arguments do not fit it. */
  resolve(name: string, written: WrittenTexts): Promise<ModuleAction>;
}

/** A task that fails if it runs: its module is not installed, or its arguments cannot be read. */
export interface UnsupportedAction {
  readonly type: 'unsupported';
  readonly name: string;
  readonly problem: Problem;
}

export type Action =
  | ModuleAction
  | TemplatedAction
  | UnsupportedAction
  | IncludeAction
  | { readonly type: 'meta'; readonly meta: MetaAction }
  /** The check that opens a role with `meta/argument_specs.yml`, or a play with `validate_argspec`. */
  | { readonly type: 'validate_argument_spec'; readonly options: SourceDict; readonly entryPoint: string };

export interface Loop {
  /** The lookup of a `with_` loop. */
  readonly lookup?: string | undefined;
  readonly source: Field;
}

export interface LoopControl {
  readonly loop_var?: Field;
  readonly index_var?: Field;
  readonly label?: Field;
  readonly pause?: Field;
  readonly extended?: Field;
  readonly extended_allitems?: Field;
  readonly break_when: readonly Field[];
}

export interface Task {
  readonly kind: 'task';
  readonly name?: string | undefined;
  /** The name is `!unsafe`, so it is shown as it is. */
  readonly unsafeName?: boolean | undefined;
  readonly position: Position;
  readonly keywords: Keywords;
  readonly action: Action;
  /** The module's name as written. */
  readonly actionName: string;
  readonly loop?: Loop | undefined;
  readonly loopControl: LoopControl;
  readonly register?: string | undefined;
  readonly until: readonly Field[];
  readonly retries?: Field | undefined;
  readonly delay?: Field | undefined;
  readonly changedWhen: readonly Field[];
  readonly failedWhen: readonly Field[];
  readonly async?: Field | undefined;
  readonly poll?: Field | undefined;
  /** Plain text: a template in a topic is not rendered. */
  readonly listen: readonly string[];
  readonly id?: string | undefined;
  /** Absent on a barrier: a task that waits for everything before it. */
  readonly dependsOn?: readonly string[] | undefined;
}

/** The start of a task that Ansible adds to a play or role by itself. */
export const BARE_TASK = {
  kind: 'task',
  loopControl: { break_when: [] },
  until: [],
  changedWhen: [],
  failedWhen: [],
  listen: [],
} as const satisfies Partial<Task>;

const STRUCTURE_TRAITS: ModuleTraits = { ...PLAIN_TRAITS, runsOn: 'play' };

/** An include or a `meta` task does nothing itself. A module that runbook lacks could do anything. */
export function traitsOf({ action }: Task): ModuleTraits {
  if (action.type === 'module') return action.module.traits;
  if (action.type === 'meta' && action.meta === 'refresh_inventory') return { ...STRUCTURE_TRAITS, sets: 'inventory' };
  return action.type === 'unsupported' || action.type === 'templated' ? CAUTIOUS_TRAITS : STRUCTURE_TRAITS;
}

/** A `block`, or the tasks of an `import_tasks`. */
export interface Block {
  readonly kind: 'block';
  readonly name?: string | undefined;
  readonly position: Position;
  readonly keywords: Keywords;
  /** The file of an `import_tasks`. */
  readonly imported?: string | undefined;
  readonly block: readonly Step[];
  readonly rescue: readonly Step[];
  readonly always: readonly Step[];
}

/** One use of a role: under `roles`, as a dependency, or by `import_role` or `include_role`. */
export interface Role {
  readonly kind: 'role';
  /** As written, which may be a path or have a collection's prefix. */
  readonly name: string;
  readonly path: string;
  readonly collection?: string | undefined;
  readonly position: Position;
  readonly keywords: Keywords;
  /** Variables written beside `role:`, which outrank `set_fact`. */
  readonly params: SourceDict;
  readonly defaults: SourceDict;
  readonly vars: SourceDict;
  readonly dependencies: readonly Role[];
  readonly tasks: readonly Step[];
  readonly handlers: readonly Step[];
  readonly usedBy: 'roles' | 'import_role' | 'include_role';
  /** Uses with equal identities run once in a play, unless duplicates are allowed. */
  readonly identity: string;
  readonly allowDuplicates: boolean;
  /** Its variables and defaults are visible to the rest of the play. */
  readonly public: boolean;
}

export type Step = Task | Block | Role;

export interface Prompt {
  readonly name: string;
  readonly prompt: string;
  readonly default?: Source | undefined;
  readonly private: boolean;
  readonly confirm: boolean;
  readonly unsafe: boolean;
  /** The scheme of `password_hash` that the answer goes through. */
  readonly encrypt?: string | undefined;
  readonly salt?: string | undefined;
  readonly saltSize?: string | undefined;
  readonly position: Position;
}

export interface Play {
  readonly name?: string | undefined;
  readonly unsafeName?: boolean | undefined;
  readonly position: Position;
  /** The folder of the file that holds the play: `playbook_dir`. */
  readonly folder: string;
  readonly hosts: Field;
  readonly keywords: Keywords;
  /** Each is a file name, or a list of which the first that exists is read. */
  readonly varsFiles: readonly Field[];
  readonly prompts: readonly Prompt[];
  readonly gatherFacts?: Field | undefined;
  readonly factPath?: Field | undefined;
  readonly gatherSubset?: Field | undefined;
  readonly gatherTimeout?: Field | undefined;
  readonly serial?: Field | undefined;
  readonly order?: Field | undefined;
  readonly strategy?: Field | undefined;
  readonly maxFailPercentage?: Field | undefined;
  readonly forceHandlers?: Field | undefined;
  readonly preTasks: readonly Step[];
  readonly roles: readonly Role[];
  readonly tasks: readonly Step[];
  readonly postTasks: readonly Step[];
  readonly handlers: readonly Step[];
}

/** A file named on the command line, with the plays of its `import_playbook` entries in place. */
export interface Playbook {
  readonly file: string;
  readonly plays: readonly Play[];
}

/** A code that starts with `unsupported-` marks valid Ansible that runbook cannot run. */
export type ProblemCode =
  | 'syntax-error'
  | 'duplicate-key'
  | 'file-not-found'
  | 'role-not-found'
  | 'invalid-playbook'
  | 'invalid-arguments'
  | 'invalid-dependency'
  | 'unknown-keyword'
  | 'ineffective-keyword'
  | 'unknown-module'
  | 'early-variable'
  | 'recursive-import'
  | 'not-installed'
  | 'unsupported-keyword'
  | 'unsupported-plugin';

export interface Problem {
  readonly code: ProblemCode;
  /** An error stops a run before its first task, unless it has `neededBy` and none of those is certain to run. */
  readonly severity: 'error' | 'warning';
  readonly message: string;
  readonly position: Position;
  readonly hint?: string | undefined;
  /** The places of the steps that it spoils, if it does no harm to a run that reaches none of them. */
  readonly neededBy?: readonly Position[] | undefined;
}
