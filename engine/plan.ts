import { EXIT, EXIT_PENDING } from './exit-codes.ts';
import type { PlanOptions, PlaySettings } from './options.ts';
import { playPlaybooks } from './play.ts';
import type { Session } from './session.ts';

/** Previews playbooks, and gives the exit code. */
export async function planPlaybooks(session: Session, settings: PlaySettings & PlanOptions): Promise<number> {
  const played = await playPlaybooks(session, { ...settings, diff: settings.diff ?? true, check: true, plan: true });
  if (played !== EXIT.ok) return EXIT.error;
  const { add, change, remove } = session.changes;
  const pending = add + change + remove > 0 || [...session.stats.values()].some(({ changed }) => changed > 0);
  return settings.detailedExitcode && pending ? EXIT_PENDING : EXIT.ok;
}
