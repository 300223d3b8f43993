/** The seam between a task and the place where its module runs. */
import { type Position, RunbookError } from '../module_utils/errors.ts';
import type { Environment } from '../module_utils/files.ts';
import type { ModuleContext, ModuleDefinition, ModuleEntry, ModuleResult } from '../module_utils/module.ts';
import type { Dict } from '../module_utils/values.ts';
import type { Variables } from '../templating/index.ts';

export interface SshSettings {
  readonly address: string;
  readonly user: string | undefined;
  readonly port: number | undefined;
  readonly privateKey: string | undefined;
  readonly hostKeyChecking: boolean;
  readonly executable: string;
  /** The options that the user wrote for `ssh`, as lines of shell words. */
  readonly options: readonly string[];
  readonly retries: number;
  readonly useTty: boolean;
}

export interface Become {
  readonly method: string;
  readonly user: string;
  readonly executable: string | undefined;
  readonly flags: string | undefined;
  readonly password: string | undefined;
  readonly position: Position | undefined;
}

/** Where a task must run, and as whom. */
export interface Target {
  /** The host's name in the inventory. */
  readonly name: string;
  /** `local`, `ssh`, or the name of another connection plugin. */
  readonly connection: string;
  /** Of the task. */
  readonly position: Position;
  /** The rest is absent for a native module on this machine. */
  readonly access?: Access;
}

/** How to reach Python on a target. */
export interface Access {
  readonly ssh: SshSettings | undefined;
  /** Absent when the task runs as the user who connects. */
  readonly become: Become | undefined;
  /** Absent when it is to be discovered. */
  readonly interpreter: string | undefined;
  /** Where modules keep their temporary files. */
  readonly remoteTmp: string;
  /** Where `ssh` starts, and so what a relative path among its options means. */
  readonly folder: string;
  /** How long connecting, or a change of user, may take. */
  readonly timeoutSeconds: number;
  /** Only Ansible's own plugins can reach it, as with an SSH password or a Windows shell. */
  readonly onlyThroughAnsible: boolean;
  /** What Ansible's task executor needs to come to the same target. */
  readonly keywords: Dict;
  readonly flags: Dict;
  readonly passwords: Readonly<Record<string, string | undefined>>;
  /** Those of the host in `delegate_to`. */
  readonly delegateVariables: Variables | undefined;
}

export interface ModuleCall {
  readonly module: ModuleEntry;
  readonly definition: ModuleDefinition;
  /** Rendered, and not yet checked against the module's spec. */
  readonly args: Dict;
  /** The task's `environment` alone, since another host has its own to start from. */
  readonly environment: Readonly<Record<string, string>>;
  readonly runEnv: Environment;
  /** The module's name as the task has it. */
  readonly writtenName: string;
  readonly variables: Variables;
  readonly searchPath: () => readonly string[];
  readonly noLog: boolean;
  /** In a plan, nothing may run that is not known to honour check mode. */
  readonly plan: boolean;
  /** For an executor with `runsAsync`. */
  readonly async?: { readonly seconds: number; readonly poll: number } | undefined;
}

export interface Executor {
  /** An `async` task becomes a job on the host, which outlives the connection. */
  readonly runsAsync: boolean;
  run(call: ModuleCall, context: ModuleContext): Promise<ModuleResult>;
}

/** The task needs something that is not installed, or that runbook cannot do. No `rescue` or `ignore_errors` hides it. */
export class Refusal extends RunbookError {}

/** The host could not be reached, or the connection ended during the task. */
export class Unreachable extends Refusal {}
