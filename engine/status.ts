import { setTimeout as sleep } from 'node:timers/promises';
import { uptime } from '../module_utils/clock.ts';
import { RunbookError } from '../module_utils/errors.ts';
import type { RunContext } from '../module_utils/module.ts';
import { Clusters } from '../state/clusters.ts';
import { readAhead, settlePending } from '../state/live.ts';
import { addressText, type StateEntry, type StateRecord } from '../state/record.ts';
import { report } from '../state/report.ts';
import { type Health, standingOf } from '../state/status.ts';
import { EXIT, EXIT_PENDING } from './exit-codes.ts';
import type { StatusOptions } from './options.ts';
import type { Session } from './session.ts';
import { readExisting, withBackend } from './state-session.ts';

const WAIT_SECONDS = 300;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 2000;
const NAMED_WHILE_WAITING = 3;

type Standing = readonly [StateEntry, Health];

async function readStandings(record: StateRecord, context: RunContext): Promise<Standing[]> {
  const clusters = new Clusters(record, context);
  await settlePending(record, clusters);
  const standings: Standing[] = [];
  const entries = [...record.entries.values()];
  for (const [entry, reading] of readAhead(entries, (each) => standingOf(each, record.lineage, clusters))) {
    standings.push([entry, await reading]);
    context.signal.throwIfAborted();
  }
  return standings;
}

function unready(standings: readonly Standing[]): string[] {
  return standings.filter(([, { state }]) => state !== 'ready').map(([entry]) => addressText(entry));
}

function named(addresses: readonly string[]): string {
  const more = addresses.length - NAMED_WHILE_WAITING;
  return addresses.slice(0, NAMED_WHILE_WAITING).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** Reads until all is ready at once, or the time is up. */
async function waitUntilReady(read: () => Promise<Standing[]>, seconds: number, session: Session): Promise<Standing[]> {
  const deadline = uptime() + seconds * 1000;
  let said = '';
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    const standings = await read();
    const awaited = named(unready(standings));
    const left = deadline - uptime();
    if (awaited === '' || left <= 0) return standings;
    if (awaited !== said) session.emit({ type: 'log', text: `Waiting for ${awaited}` });
    said = awaited;
    await sleep(Math.min(pause, left), undefined, { signal: session.signal }).catch(() =>
      session.signal.throwIfAborted(),
    );
  }
}

/** Reports each recorded resource and whether it is ready, and gives the exit code. */
export function reportStatus(session: Session, options: StatusOptions): Promise<number> {
  const seconds = options.waitTimeout ?? (options.wait ? WAIT_SECONDS : 0);
  return withBackend(session, options.state, async (backend, context) => {
    // The state is read anew each time, since a run may be changing it.
    const read = async (): Promise<Standing[]> => readStandings((await readExisting(backend)).record, context);
    const standings = await waitUntilReady(read, seconds, session);
    if (standings.length === 0) session.emit({ type: 'log', text: 'The state records nothing.' });
    for (const [entry, { state, ...more }] of standings) report(session.emit, entry, state, more);
    if (standings.some(([, { state }]) => state === 'unknown')) return EXIT.error;
    const awaited = unready(standings);
    if (awaited.length === 0) return EXIT.ok;
    if (options.detailedExitcode) return EXIT_PENDING;
    if (seconds > 0) throw new RunbookError(`Not ready after ${seconds}s: ${named(awaited)}`);
    return EXIT.ok;
  });
}
