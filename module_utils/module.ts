import type { SecretOrigin } from './redaction.ts';
import type { RemoteHost } from './remote.ts';
import type { Diff, Gate } from './resources.ts';
import type { GroupRules, Params, Spec } from './spec/types.ts';
import type { ModuleTraits } from './traits.ts';
import type { Dict, Value } from './values.ts';

export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Rejects when the signal aborts. */
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
}

/** Something kept for a whole run, such as a connection pool. The object itself is the key. */
export interface RunResource<T> {
  /** With `engine`, it outlives the run and serves every run of one engine, also at the same time. */
  readonly lifetime?: 'engine';
  create(): T;
  dispose?(resource: T): void | Promise<void>;
}

/** What any code that reaches outside needs: modules, lookups and the state commands. */
export interface RunContext {
  readonly checkMode: boolean;
  /** Aborts on the first interrupt. */
  readonly signal: AbortSignal;
  readonly clock: Clock;
  /** The run's environment with the task's `environment` over it. Use it in place of `process.env`. */
  readonly env: Readonly<Record<string, string | undefined>>;
  /** The folder that relative paths start from. Use it in place of `process.cwd()`. */
  readonly cwd: string;
  readonly shared: <T>(resource: RunResource<T>) => T;
  readonly warn: (message: string) => void;
  /** Masks this text in all later output. */
  readonly secret: (text: string, origin?: SecretOrigin) => void;
}

/** The options of Ansible's `template` module that steer rendering. */
export interface TemplateOptions {
  readonly variable_start_string?: string | undefined;
  readonly variable_end_string?: string | undefined;
  readonly block_start_string?: string | undefined;
  readonly block_end_string?: string | undefined;
  readonly comment_start_string?: string | undefined;
  readonly comment_end_string?: string | undefined;
  readonly trim_blocks?: boolean | undefined;
  readonly lstrip_blocks?: boolean | undefined;
  readonly newline_sequence?: string | undefined;
  /** Extra variables, such as `template_destpath`. */
  readonly variables?: Readonly<Record<string, Value>> | undefined;
}

/** How the modules of the language itself, such as set_fact, reach the play. Changes hold once the task succeeds. */
export interface PlayAccess {
  /** For a module with `openOptions`: the options that are not in its spec. */
  readonly otherOptions: Dict;
  /** Something undefined gives a warning, and a text that says so. Refuses text that no author wrote. */
  evaluate(expression: string): Promise<Value>;
  /** The values of those of the variables that are defined. */
  variables(names: readonly string[]): Promise<Dict>;
  /** Judges one item of an option that is listed in `conditions`. */
  holds(condition: Value): Promise<boolean>;
  /** Makes variables of `otherOptions`. */
  setVariables(options: { readonly cacheable: boolean }): void;
  /** Loads files of variables, and gives them as they are written. */
  includeVariables(
    files: readonly string[],
    options: { readonly name?: string | undefined; readonly merge: boolean },
  ): Dict;
  /** These two tell whether the inventory changed. */
  addHost(name: string, groups: readonly string[], variables: Dict): boolean;
  joinGroup(name: string, parents: readonly string[]): boolean;
  /** Renders a key of an option's dict, if it is written in the task. Any other key is data. */
  renderKey(option: string, key: string): Promise<string>;
  addStats(data: Dict, options: { readonly perHost: boolean; readonly aggregate: boolean }): void;
  /** The state of a task started with `poll: 0`, or `undefined` for an unknown id. */
  job(id: string, options: { readonly forget: boolean }): Dict | undefined;
  /** Has the result shown even without -v. */
  showResult(): void;
}

export interface ModuleContext extends RunContext, Gate {
  /** @internal */
  readonly play: PlayAccess;
  /** The task's `inventory_hostname`. */
  readonly host: string;
  readonly diffMode: boolean;
  readonly verbosity: number;
  /** Looks in Ansible's search order (role, task file, playbook). Throws, naming the places, when it is in none. */
  findFile(name: string, folder: 'files' | 'templates' | 'vars'): string;
  /** A file's bytes, decrypted if it is a vault file. */
  readFile(path: string): Buffer;
  /** Renders a template file with the task's variables. */
  renderFile(path: string, options?: TemplateOptions): Promise<string>;
  /** Says what the task as a whole is doing: why it waits, or how far through a list it is. */
  progress(status: { readonly reason?: string; readonly done?: number; readonly total?: number }): void;
  /** Wraps a command whose output lines are shown as they come. A throw from `run` ends the stream as errored. */
  stream<T>(run: (line: (text: string) => void) => Promise<T>): Promise<T>;
  /** Asks the user. Gives `undefined` when there is no terminal to ask on. */
  prompt(question: string, options?: { readonly echo?: boolean }): Promise<string | undefined>;
}

/** Keys whose value is `undefined` are left out of the registered result. */
export interface ModuleResult {
  readonly changed?: boolean | undefined;
  readonly skipped?: boolean | undefined;
  readonly diff?: Diff | readonly Diff[] | undefined;
  readonly [key: string]: unknown;
}

export interface ModuleDefinition<S extends Spec = Spec> extends GroupRules {
  readonly name: string;
  readonly spec: S;
  /** With `none`, check mode skips the task. */
  readonly checkMode: 'full' | 'partial' | 'none';
  /** The option that receives a free-form argument, as in `command: ls -l`. */
  readonly freeForm?: string;
  /** Takes options of any name, as set_fact does. */
  readonly openOptions?: boolean;
  /** Options that hold conditions. They arrive as written, for `context.play.holds`. */
  readonly conditions?: readonly string[];
  run(params: Params<S>, context: ModuleContext): Promise<ModuleResult> | ModuleResult;
  /** @internal Without it, Ansible's module of the same name runs on other hosts. */
  readonly remote?: RemoteRun<Params<S>>;
}

/** How a native module works on another host, or as another user. */
export interface RemoteRun<P> {
  /** It uses only `host.shell`, so the host needs no Python. */
  readonly needsOnlyShell?: boolean;
  /**
   * The options come twice, with paths expanded for this machine and for the host.
   * Gives `undefined`, having changed nothing, to leave the task to Ansible's module.
   */
  run(
    params: { readonly local: P; readonly onHost: P },
    context: ModuleContext,
    host: RemoteHost,
  ): Promise<ModuleResult | undefined>;
}

export function defineModule<const S extends Spec>(definition: ModuleDefinition<S>): ModuleDefinition<S> {
  return definition;
}

/** A module or action plugin of the installed Ansible, or of the project's Python. */
export interface PythonModule {
  /** With its collection, after any redirect. One from a `library` folder has none. */
  readonly name: string;
  readonly path: string;
  readonly hasAction: boolean;
  /** Its action plugin would do its work in check mode too. */
  readonly ignoresCheckMode?: boolean;
}

/** A module by name, loaded only when a task uses it. */
export interface ModuleEntry {
  readonly name: string;
  /** `ansible.builtin`, `kubernetes.core`, or `local` for a user's own. */
  readonly collection: string;
  /** Its `module_defaults` groups, such as `kubernetes.core.k8s`. */
  readonly groups: readonly string[];
  readonly traits: ModuleTraits;
  readonly docFile: string;
  /** Absent for a native module. */
  readonly python?: PythonModule;
  load(): Promise<ModuleDefinition>;
}

export interface ModuleRegistry {
  readonly entries: readonly ModuleEntry[];
  /** By short or fully qualified name. */
  find(name: string): ModuleEntry | undefined;
}
