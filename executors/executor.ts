/** The seam between a task and the place where its module runs. */
import { type Position, RunbookError } from '../module_utils/errors.ts';
import type { ModuleContext, ModuleDefinition, ModuleResult } from '../module_utils/module.ts';
import type { Dict } from '../module_utils/values.ts';

/** Where a task must run, and as whom. */
export interface Target {
  /** The host's name in the inventory. */
  readonly name: string;
  /** `local`, `ssh`, or the name of another connection plugin. */
  readonly connection: string;
  /** Absent when the task runs as the user who connects. */
  readonly become?: { readonly user: string; readonly position: Position | undefined };
  /** Of the task. */
  readonly position: Position;
}

export interface Executor {
  /** `args` are rendered, and not yet checked against the module's spec. */
  run(module: ModuleDefinition, args: Dict, context: ModuleContext): Promise<ModuleResult>;
}

/** The task needs a host, a user or a module that runbook does not have. No `rescue` or `ignore_errors` hides it. */
export class Refusal extends RunbookError {}
