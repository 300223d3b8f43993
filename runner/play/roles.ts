/** What a role adds to the whole play: its handlers and, if it is public, its variables. */
import type { Step } from '../../loader/playbook.ts';
import { type Frame, lineage, withKeywords, withRole } from './frame.ts';
import { addHandlers } from './handlers.ts';
import type { Batch } from '../model.ts';

/** Takes in the roles that are named statically among the steps. */
export function registerRoles(batch: Batch, steps: readonly Step[], frame: Frame, isDependency = false): void {
  for (const step of steps) {
    if (step.kind === 'task') continue;
    if (step.kind === 'block') {
      registerRoles(batch, [...step.block, ...step.rescue, ...step.always], withKeywords(frame, step.keywords));
      continue;
    }
    const inside = withRole(frame, step);
    registerRoles(batch, step.dependencies, inside, true);
    addHandlers(batch, step.handlers, inside);
    if ((step.public || step.usedBy !== 'include_role') && !isDependency) {
      batch.roleNames.direct.push(step.name);
      for (const role of lineage(step).reverse()) {
        if (role !== step) batch.roleNames.dependencies.add(role.name);
        if (!step.public) continue;
        for (const [name, value] of Object.entries(role.vars)) batch.roleVars.set(name, value);
        for (const [name, value] of Object.entries(role.defaults)) batch.roleDefaults.set(name, value);
      }
    }
    registerRoles(batch, step.tasks, inside);
  }
}
