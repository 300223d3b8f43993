import type { Command } from 'commander';
import { Clusters } from '../state/clusters.ts';
import { readAhead, settlePending } from '../state/live.ts';
import { report } from '../state/report.ts';
import { standingOf } from '../state/status.ts';
import { showSession } from './display.ts';
import { EXIT } from '../engine/exit-codes.ts';
import type { Session } from '../engine/session.ts';
import { addJsonFlag, addStateFlag, type StateFlags } from './state-flags.ts';
import { readExisting, withBackend } from '../engine/state-session.ts';

function showStatus(session: Session, flags: StateFlags): Promise<number> {
  return withBackend(session, flags.state, async (backend, context) => {
    const { record } = await readExisting(backend);
    const clusters = new Clusters(record, context);
    await settlePending(record, clusters);
    const entries = [...record.entries.values()];
    if (entries.length === 0) session.emit({ type: 'log', text: 'The state records nothing.' });
    let code: number = EXIT.ok;
    for (const [entry, reading] of readAhead(entries, (each) => standingOf(each, record.lineage, clusters))) {
      const { state, ...more } = await reading;
      session.signal.throwIfAborted();
      report(session.emit, entry, state, more);
      if (state === 'unknown') code = EXIT.error;
    }
    return code;
  });
}

export function define(command: Command, exit: (code: number) => void): void {
  addJsonFlag(addStateFlag(command)).action(async (flags: StateFlags) => {
    exit(await showSession('plan', flags, (session) => showStatus(session, flags)));
  });
}
