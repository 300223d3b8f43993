import { Clusters } from '../state/clusters.ts';
import { readAhead, settlePending } from '../state/live.ts';
import { report } from '../state/report.ts';
import { standingOf } from '../state/status.ts';
import { EXIT } from './exit-codes.ts';
import type { StatusOptions } from './options.ts';
import type { Session } from './session.ts';
import { readExisting, withBackend } from './state-session.ts';

/** Reports each recorded resource and whether it is ready, and gives the exit code. */
export function reportStatus(session: Session, options: StatusOptions): Promise<number> {
  return withBackend(session, options.state, async (backend, context) => {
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
