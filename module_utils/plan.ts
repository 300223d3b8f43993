/** What a plan adds to check mode: later tasks see what earlier ones would have written. */
import type { RunContext, RunResource } from './module.ts';

export interface Plan {
  /** False in any other run, `--check` too, which behaves as Ansible's does. */
  isOn: boolean;
  /** By absolute path, the content that a file would have by now. */
  readonly files: Map<string, Buffer>;
  /** The same for the files of a task that is still running. */
  readonly drafts: Map<string, Buffer>;
}

export const PLAN: RunResource<Plan> = { create: () => ({ isOn: false, files: new Map(), drafts: new Map() }) };

export function planOf(context: RunContext): Plan | undefined {
  const plan = context.checkMode ? context.shared(PLAN) : undefined;
  return plan?.isOn ? plan : undefined;
}
