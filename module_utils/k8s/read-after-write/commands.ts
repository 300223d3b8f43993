/** Holds a command back as `reads.ts` does a read, since it may be kubectl. This file loads nothing else. */
import type { RunContext, RunResource } from '../../module.ts';

/** For each cluster that the run has written to: waits for its reactions. */
export const waitsAfterWrites: RunResource<Map<object, (context: RunContext) => Promise<void>>> = {
  create: () => new Map(),
};

/** The command may have nothing to do with a cluster, so one that cannot be reached does not stop it. */
export async function waitBeforeCommand(context: RunContext): Promise<void> {
  await Promise.allSettled([...context.shared(waitsAfterWrites).values()].map((wait) => wait(context)));
}
